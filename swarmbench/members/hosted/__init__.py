"""Models behind an HTTP API. Only `client` and `wire` import aiohttp, so a dry run does not load it."""
