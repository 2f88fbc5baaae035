"""A forge's REST API: paging, rate limits and timeouts, with the token kept to that one server."""

import contextlib
import email.utils
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import httpx2
import msgspec

from ... import clock
from ...errors import StewardError
from ...files import MIB
from ...masking import mask

ANSWER_LIMIT = 32 * MIB
PAGE_LIMIT = 500
REDIRECT_LIMIT = 5
LONGEST_WAIT_SECONDS = 30
RETRY_PAUSES = (0.2, 0.6)


class ForgeError(StewardError):
    """The forge refused, or gave no usable answer."""

    def __init__(self, message: str, hint: str = "", status: int | None = None) -> None:
        super().__init__(message, hint)
        self.status = status


class Answer(NamedTuple):
    response: httpx2.Response
    body: bytes


class Api:
    def __init__(self, url: str, seconds: float, token: str = "", token_name: str = "a token") -> None:
        self.url = url
        self.token = token
        self._token_name = token_name
        self._seconds = seconds
        headers = {"Accept": "application/json", "User-Agent": "steward"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        try:
            # Loading the certificates takes longer than a whole review on plain HTTP, which needs none.
            self._client = httpx2.Client(headers=headers, timeout=seconds, verify=url.startswith("https:"))
        except OSError as error:
            hint = "Check SSL_CERT_FILE."
            raise ForgeError(f"The trusted certificates cannot be read: {error}.", hint) from error
        except (ValueError, httpx2.InvalidURL) as error:
            hint = "Write HTTPS_PROXY, HTTP_PROXY and ALL_PROXY as http://host:port or socks5://host:port."
            raise ForgeError(f"The proxy cannot be used: {self._hidden(str(error))}.", hint) from error

    def close(self) -> None:
        self._client.close()

    def get[T](self, path: str, model: type[T], **query: str | int) -> T:
        return self._decode(self.send("GET", httpx2.URL(self.url + path, params=query)), model)

    def post[T](self, path: str, model: type[T], **fields: str) -> T:
        return self._decode(self.send("POST", httpx2.URL(self.url + path), fields), model)

    def delete(self, path: str) -> None:
        self.send("DELETE", httpx2.URL(self.url + path))

    def each[T](self, path: str, model: type[T], within: str = "", **query: str | int) -> Iterator[T]:
        """The items of every page. `within` names the key that holds them, where a page is an object."""
        url = httpx2.URL(self.url + path, params={"per_page": 100, "limit": 100, **query})
        page_model: Any = list[model] | None
        if within:
            page_model = msgspec.defstruct("Page", [(within, page_model)])
        count, previous = 0, None
        for number in range(1, PAGE_LIMIT + 1):
            answer = self.send("GET", url)
            page = self._decode(answer, page_model)
            items: list[T] = (getattr(page, within) if within else page) or []
            if items and items == previous:  # the server ignores the page number
                return
            yield from items
            count, previous = count + len(items), items
            if not (url := _next_page(url, answer.response, number, count if items else None)):
                return
        raise ForgeError(f"{self.url}{path} has more than the limit of {PAGE_LIMIT} pages.")

    def send(self, method: str, url: httpx2.URL, fields: dict[str, str] | None = None) -> Answer:
        """A successful answer. A write is sent again only when a rate limit has turned it away."""
        pauses = list(RETRY_PAUSES)
        while True:
            answer = self.follow(method, url, fields)
            if answer.response.is_success:
                return answer
            wait = _rate_limit_wait(answer)
            passing = method == "GET" and answer.response.status_code in (500, 502, 503, 504)
            if wait is not None and (wait > LONGEST_WAIT_SECONDS or not pauses):
                hint = f"Try again after {clock.stamp(time.time() + wait)}."
                raise ForgeError(f"The rate limit of {url.host} is used up.", hint, 429)
            if wait is None and not (passing and pauses):
                raise self._refusal(method, url, answer)
            time.sleep(max(pauses.pop(0), wait or 0))

    def follow(self, method: str, url: httpx2.URL, fields: dict[str, str] | None = None) -> Answer:
        """Any answer, after redirects that stay on this server."""
        for _ in range(REDIRECT_LIMIT):
            answer = self._exchange(method, url, fields)
            onward = answer.response.next_request
            # A renamed project answers a write with 301, which asks for the same request at the new address.
            if onward is None or (onward.method != method and answer.response.status_code != 301):
                return answer
            if (onward.url.scheme, onward.url.netloc) != (url.scheme, url.netloc):
                elsewhere = f"{onward.url.scheme}://{onward.url.netloc.decode()}"
                hint = "If the project has moved there, change the git remote."
                raise ForgeError(f"{self.url} redirects to {elsewhere}, where the token may not go.", hint)
            url = onward.url
        raise ForgeError(f"{self.url} redirects in a circle.")

    def _exchange(self, method: str, url: httpx2.URL, fields: dict[str, str] | None) -> Answer:
        deadline = time.monotonic() + self._seconds
        body = bytearray()
        try:
            with self._client.stream(method, url, json=fields) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("the answer trickles")
                    if len(body) > ANSWER_LIMIT:
                        raise ForgeError(f"{url.host} sent more than the limit of {ANSWER_LIMIT // MIB} MiB.")
        except httpx2.TimeoutException as error:
            hint = "Try again, or raise runs.forge_timeout_seconds."
            raise ForgeError(f"{self.url} gave no answer within {self._seconds:g} s.", hint) from error
        except httpx2.HTTPError as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            hint = (
                "If it has a private authority, name its certificate in SSL_CERT_FILE." if untrusted else ""
            )
            raise ForgeError(f"{self.url} cannot be reached: {self._hidden(str(error))}.", hint) from error
        return Answer(response, bytes(body))

    def _decode[T](self, answer: Answer, model: type[T]) -> T:
        try:
            return msgspec.json.decode(answer.body, type=model)
        except (ValueError, RecursionError) as error:
            hint = "Check the remote's address and runs.forge in the config."
            raise ForgeError(
                f"The answer to {answer.response.url.path} is not understood: {error}.", hint
            ) from error

    def _refusal(self, method: str, url: httpx2.URL, answer: Answer) -> ForgeError:
        status, said = answer.response.status_code, answer.response.reason_phrase
        with contextlib.suppress(ValueError):
            body = msgspec.json.decode(answer.body, type=dict)
            said = str(body.get("message") or body.get("error_description") or body.get("error") or said)
        hint = ""
        if status in (401, 403, 404):
            hint = (
                f"Check {self._token_name} and what it may do." if self.token else f"Set {self._token_name}."
            )
        return ForgeError(
            f"{url.host} answered {status} to {method} {url.path}: {self._hidden(said)}.", hint, status
        )

    def _hidden(self, text: str) -> str:
        return mask(text.replace(self.token, "[masked]") if self.token else text)[:200].rstrip(".")


def _next_page(
    url: httpx2.URL, response: httpx2.Response, number: int, count: int | None
) -> httpx2.URL | None:
    # Only a link's query is used: behind a proxy its host is often wrong, and it must not steer the token.
    if link := response.links.get("next", {}).get("url"):
        return url.copy_merge_params(httpx2.QueryParams(link.partition("?")[2]))
    total = response.headers.get("x-total-count", "")
    if response.headers.get("x-next-page") or (count and total.isdecimal() and count < int(total)):
        return url.copy_set_param("page", number + 1)
    return None


def _rate_limit_wait(answer: Answer) -> float | None:
    """Seconds until a rate limit lifts, or None if this refusal is not one."""
    status, headers = answer.response.status_code, answer.response.headers
    if status not in (403, 429):
        return None
    if after := headers.get("retry-after"):
        if after.isdecimal():
            return min(int(after), 86400)
        date = email.utils.parsedate_tz(after)
        return email.utils.mktime_tz(date) - time.time() if date else 60
    for prefix in ("x-ratelimit", "ratelimit"):
        reset = headers.get(f"{prefix}-reset", "")
        if headers.get(f"{prefix}-remaining") == "0" and reset.isdecimal():
            return min(int(reset) - time.time(), 86400)
    if b"secondary rate limit" in answer.body:
        return 60  # what GitHub asks for when it names no time
    return 1 if status == 429 else None
