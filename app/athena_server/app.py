"""The ASGI application."""

from datetime import UTC, datetime

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from athena.health import HealthStatus, health
from athena.memory import Memory
from athena_jobs.queue import Queue
from athena_server.downloads import download_route
from athena_server.gate import Gate
from athena_server.graphql_view import GraphQLView
from athena_server.guards import BodyLimit, Origins
from athena_server.mcp.endpoint import McpEndpoint
from athena_server.pages import page_routes
from athena_server.rest.routes import rest_routes


def build_app(memory: Memory, queue: Queue, gate: Gate) -> Starlette:
    checks = {"redis": queue.check}

    async def liveness(request: Request) -> Response:
        """503 only without Postgres, since reads and writes need nothing else."""
        found = await health(memory, checks)
        body = {
            "status": "healthy" if found.status == HealthStatus.HEALTHY else "degraded",
            "service": "athena",
            "timestamp": datetime.now(UTC).isoformat(),
        }
        serving = any(d.name == "postgres" and d.healthy for d in found.dependencies)
        return JSONResponse(body, 200 if serving else 503)

    origins = memory.settings.cors_origins
    cors = Middleware(CORSMiddleware, origins, allow_methods=["*"], allow_headers=["*"])
    graphql = GraphQLView(memory, checks, gate)
    return Starlette(
        routes=[
            Route("/graphql", graphql, methods=["POST"]),
            WebSocketRoute("/graphql", graphql),
            Route("/mcp", McpEndpoint(memory, checks, gate)),
            Route("/health", liveness),
            download_route(memory, gate),
            *rest_routes(memory, checks, gate),
            *page_routes(),
        ],
        middleware=[
            Middleware(Origins, memory.settings, local_only=gate.verifier is None),
            *([cors] if origins else []),
            Middleware(BodyLimit),
        ],
    )
