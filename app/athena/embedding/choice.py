"""The embedder that the settings name."""

from athena.embedding.embedder import Embedder
from athena.embedding.onnx import OnnxEmbedder
from athena.settings import Settings


def open_embedder(settings: Settings) -> Embedder:
    if settings.embedding_url:
        from athena.embedding.endpoint import EndpointEmbedder  # its client is slow to import

        return EndpointEmbedder(settings)
    prefixes = settings.embedding_prefix, settings.embedding_query_prefix
    return OnnxEmbedder(settings.embedding_model, settings.cache, *prefixes)
