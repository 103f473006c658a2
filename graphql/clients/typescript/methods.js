/** A GraphQL Code Generator plugin: the class `Operations`, with a method for each operation. */
import { convertFactory } from "@graphql-codegen/visitor-plugin-common";

const typeName = convertFactory({});
const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

function method(schema, { name, operation, variableDefinitions, selectionSet }) {
  const [field, ...others] = selectionSet.selections;
  if (others.length || field.kind !== "Field") {
    throw new Error(`${name.value} must select exactly one field, whose value its method returns`);
  }
  const type = typeName(name.value, { suffix: capitalised(operation) });
  const document = typeName(name.value, { suffix: "Document" });
  const key = JSON.stringify((field.alias ?? field.name).value);
  const required = variableDefinitions.some(
    (v) => v.type.kind === "NonNullType" && !v.defaultValue,
  );
  const about = schema.getRootType(operation).getFields()[field.name.value].description ?? "";
  const [run, options, result] =
    operation === "subscription"
      ? ["follow", "SubscribeOptions", `Changes<${type}[${key}]>`]
      : ["call", "CallOptions", `${type}[${key}]`];
  const methodName = name.value[0].toLowerCase() + name.value.slice(1);
  return `
  /** ${about.replaceAll("*/", "* /")} */
  ${methodName}(variables: ${type}Variables${required ? "" : " = {}"}, options?: ${options}): Promise<${result}> {
    return this.${run}(${document}, ${key}, variables, options);
  }`;
}

export function plugin(schema, documents) {
  const methods = documents
    .flatMap(({ document }) => document.definitions)
    .filter(({ kind }) => kind === "OperationDefinition")
    .map((operation) => method(schema, operation));
  return {
    prepend: [
      'import type { CallOptions, Changes, SubscribeOptions, TypedDocument } from "./types.js";',
    ],
    content: `
export abstract class Operations {
  protected abstract call<R, V, K extends keyof R & string>(document: TypedDocument<R, V>, field: K, variables: V, options?: CallOptions): Promise<R[K]>;
  protected abstract follow<R, V, K extends keyof R & string>(document: TypedDocument<R, V>, field: K, variables: V, options?: SubscribeOptions): Promise<Changes<R[K]>>;
${methods.join("\n")}
}
`,
  };
}
