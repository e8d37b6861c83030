"""The HTTP side: one thread for each connection, and the faults that a script asks for."""

import json
import selectors
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.providers.anthropic import Anthropic
from tests.support.providers.gemini import Gemini
from tests.support.providers.openai import Ollama, OpenAI, OpenRouter
from tests.support.providers.responses import ReasoningOpenAI
from tests.support.providers.script import RejectedError, as_json, require

_PROTOCOLS = {
    "openai": (OpenAI, "gpt-4.1-mini"),
    "anthropic": (Anthropic, "claude-sonnet-4-5"),
    "gemini": (Gemini, "gemini-flash-latest"),
    "openrouter": (OpenRouter, "meta-llama/llama-3.3-70b-instruct"),
    "ollama": (Ollama, "qwen3:8b"),
}
PROVIDERS = tuple(_PROTOCOLS)
_PROTOCOLS["openai reasoning"] = (ReasoningOpenAI, "gpt-6-luna")
KEY = "scripted-key-7f3a"
_LONGEST_STALL_SECONDS = 120


class ScriptedModel:
    """`requests` holds what was accepted, and `rejections` why anything was not."""

    def __init__(self, script=(), provider="openai", *, record=True, model=None, tls=None):
        protocol, usual_model = _PROTOCOLS[provider]
        self.model = model or usual_model
        self.provider, self.protocol, self._record = provider.split()[0], protocol(), record
        self._lock = threading.Lock()
        self.play(script)
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        host = "https://localhost" if tls else "http://127.0.0.1"
        self.url = f"{host}:{self._server.server_port}{self.protocol.base_path}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def play(self, script):
        """Start over with another script."""
        self._script = script if callable(script) else list(script)
        self.requests, self.rejections = [], []

    @property
    def settings(self):
        key = {f"{self.provider}_api_key": KEY} if self.protocol.needs_key else {}
        return {"llm_model": f"{self.provider}/{self.model}", "llm_base_url": self.url, **key}

    @property
    def env(self):
        return {name.upper(): value for name, value in self.settings.items()}

    def reply_to(self, request):
        with self._lock:
            if self._record:
                self.requests.append(request)
            if not callable(self._script):
                require(self._script, "The script has no reply left.")
                return self._script.pop(0)
        return self._script(request)

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def do_POST(self):
        model = self.server.model
        self.wire = model.protocol
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            require(not self.wire.needs_key or self.wire.key(self.headers) == KEY, "Incorrect API key.", 401)
            require(self.wire.model(self.path, body) == model.model, "The model was not found.", 404)
            request = self.wire.read(self.path, self.headers, body)
            request.client_port = self.client_address[1]
            reply = model.reply_to(request)
        except RejectedError as rejection:
            model.rejections.append(str(rejection))
            self._send_error(rejection.status, str(rejection))
            return
        try:
            self._reply(request, reply)
        except ConnectionError:
            request.client_left.set()
            raise

    def _reply(self, request, reply):
        silent = reply.stall and not (request.stream and reply.chunks)
        self._wait(_LONGEST_STALL_SECONDS if silent else reply.delay)
        if reply.status != 200:
            self._send_error(reply.status, "".join(reply.chunks) or "Scripted failure.")
        elif reply.error_code and not (request.stream and reply.chunks):
            self._send_json(200, self.wire.error(reply.error_code, "Scripted failure."))
        elif request.stream:
            self._stream(request, reply)
        else:
            self._send_json(200, self.wire.whole(request, reply))

    def _stream(self, request, reply):
        self._send_headers(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in self.wire.content_events(request, reply):
            self._send_chunk(event)
            self._wait(reply.chunk_delay)
        self._wait(_LONGEST_STALL_SECONDS if reply.stall else 0)
        if reply.error_code:
            self._send_chunk(self.wire.event(self.wire.error(reply.error_code, "Scripted failure.")))
        elif not reply.cut:
            self._send_chunk("".join(self.wire.closing_events(request, reply)))
        self._send_chunk("")

    def _wait(self, seconds):
        """Sleep, unless the client hangs up: nothing else makes the socket readable now."""
        if seconds:
            with selectors.DefaultSelector() as selector:
                selector.register(self.connection, selectors.EVENT_READ)
                if selector.select(seconds):
                    raise ConnectionResetError

    def _send_error(self, status, message):
        body = self.wire.error(status, message)
        code = body["error"].get("code")
        self._send_json(code if isinstance(code, int) else status, body)

    def _send_json(self, status, body):
        data = as_json(body).encode()
        self._send_headers(status, {"Content-Type": "application/json", "Content-Length": len(data)})
        self.wfile.write(data)

    def _send_headers(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_chunk(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
