"""OpenAPI 2, 3.0 and 3.1, compared as oasdiff does: requests may only widen, responses only narrow."""
