"""An optional LLM, which improves on results that are already stored."""
