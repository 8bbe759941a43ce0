"""The environment variables, which are read on each call."""

import os
from pathlib import Path

import platformdirs


def _get_path(variable: str) -> Path | None:
    return Path(value).expanduser() if (value := os.environ.get(variable)) else None


def get_data_directory() -> Path:
    return _get_path("MIRPRIOR_DATA") or platformdirs.user_data_path("mirprior")


def get_cache_directory() -> Path:
    return _get_path("MIRPRIOR_CACHE") or platformdirs.user_cache_path("mirprior")


def get_mesh_path() -> Path | None:
    return _get_path("MIRPRIOR_MESH")


def is_offline() -> bool:
    return os.environ.get("MIRPRIOR_OFFLINE", "").lower() not in ("", "0", "false", "no")


def get_mirror_url() -> str:
    """Return the base URL of a copy of a data directory, or an empty string."""
    return os.environ.get("MIRPRIOR_MIRROR", "").strip().rstrip("/")


def get_pubmed_url() -> str:
    return (os.environ.get("MIRPRIOR_PUBMED_URL") or "https://eutils.ncbi.nlm.nih.gov/entrez/eutils").rstrip("/")


def get_ncbi_api_key() -> str:
    return os.environ.get("NCBI_API_KEY", "").strip()
