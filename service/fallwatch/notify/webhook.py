"""One signed POST, by the Standard Webhooks specification."""

import asyncio
import ssl
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime

import httpx
import standardwebhooks

from fallwatch.config import WebhookConfig
from fallwatch.events import Event, utc_now

TIMEOUT_S = 10.0


@dataclass(frozen=True)
class Failure:
    reason: str  # never holds the URL, which may be a secret
    retry_after_s: float = 0


def new_client() -> httpx.AsyncClient:
    """It follows no redirect, uses no proxy, trusts the system's certificates, and never queues a request."""
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    return httpx.AsyncClient(verify=ssl.create_default_context(), trust_env=False, timeout=None, limits=limits)


async def post(client: httpx.AsyncClient, webhook: WebhookConfig, event: Event) -> Failure | None:
    body, now = event.model_dump_json().encode(), utc_now()
    headers = {
        "content-type": "application/json",
        "user-agent": "Fallwatch",
        "webhook-id": event.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(webhook.secret.get_secret_value()).sign(event.id, now, body),
    }
    try:
        # One limit for the whole exchange, and the answer's body is never read: a receiver cannot trickle or flood.
        async with (
            asyncio.timeout(TIMEOUT_S),
            client.stream("POST", webhook.url.get_secret_value(), content=body, headers=headers) as response,
        ):
            return None if response.is_success else _refusal(response, now)
    except TimeoutError:
        return Failure(f"no answer in {TIMEOUT_S:g} s")
    except httpx.ConnectError as error:
        return Failure(f"cannot connect: {error}")
    except Exception as error:  # noqa: BLE001 - whatever one receiver provokes, the others must still be told
        return Failure(f"the exchange failed with {type(error).__name__}")


def _refusal(response: httpx.Response, now: datetime) -> Failure:
    hint = "; redirects are not followed" if response.is_redirect else ""
    return Failure(
        f"answered {response.status_code}{hint}", retry_after_s(response.headers.get("retry-after", ""), now)
    )


def retry_after_s(header: str, now: datetime) -> float:
    """The header holds seconds or a date."""
    try:
        return float(header) if header.isdecimal() else (parsedate_to_datetime(header) - now).total_seconds()
    except (ValueError, TypeError, OverflowError):
        return 0
