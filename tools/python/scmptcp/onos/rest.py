"""A client for ONOS's REST API."""

import base64
import http.client
import json
from typing import Any

from scmptcp.errors import LauncherError
from scmptcp.onos.access import LOCAL, USER, Access

PORT = 8181
APPLICATION_BASE = "/onos/scmptcp/v1"
_TIMEOUT_S = 60


def request(method: str, path: str, body: object = None, *, base: str = "/onos/v1", access: Access = LOCAL) -> Any:
    """Sends bytes as they are and any other body as JSON. Returns the answer's JSON, or None if it is empty."""
    target = f"{base}/{path.lstrip('/')}"
    login = base64.b64encode(f"{USER}:{access.password}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Accept": "application/json"}
    payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    if body is not None:
        headers["Content-Type"] = "application/octet-stream" if isinstance(body, bytes) else "application/json"
    # Unlike urllib, http.client ignores the environment's proxies.
    connection = http.client.HTTPConnection(access.host, PORT, timeout=_TIMEOUT_S)
    try:
        connection.request(method, target, payload, headers)
        response = connection.getresponse()
        text = response.read().decode(errors="replace")
        # 207 is how ONOS says that it refused part of a network configuration.
        if response.status >= 300 or response.status == http.HTTPStatus.MULTI_STATUS:
            raise LauncherError(f"ONOS answered {method} {target} with {response.status}: {text[:1000]}")
        return json.loads(text) if text.strip() else None
    except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
        raise LauncherError(f"{method} {target} failed: {error}") from None
    finally:
        connection.close()
