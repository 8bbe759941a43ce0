"""Back navigation in Firefox, which restores forms differently. WebDriver BiDi controls it without a driver."""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import closing

import pytest
import websocket

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(not FIREFOX, reason="needs firefox on the PATH")
TIMEOUT_SECONDS = 90
# With DNS and proxies disabled, Firefox's background services cannot connect.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0, "fission.autostart": False}


class Tab:
    def __init__(self, connection):
        self._connection = connection
        self._send_command("session.new", capabilities={})
        self._context = self._send_command("browsingContext.create", type="tab")["result"]["context"]

    def _send_command(self, method, **parameters):
        self._connection.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        return json.loads(self._connection.recv())

    def open_url(self, url):
        self._send_command("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def run_script(self, script):
        """Return the value of `script`, or None during a navigation."""
        target = {"context": self._context}
        response = self._send_command(
            "script.evaluate", expression=script, target=target, awaitPromise=True, userActivation=True
        )
        return response.get("result", {}).get("result", {}).get("value")

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while self.run_script(f"document.readyState == 'complete' && Boolean({condition})") is not True:
            assert time.monotonic() < deadline, condition
            time.sleep(0.2)


@pytest.fixture
def tab(tmp_path):
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in PREFERENCES.items()]
    (tmp_path / "user.js").write_text("\n".join(lines))
    command = [FIREFOX, "--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port", "0"]
    environment = os.environ | {"HOME": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as firefox:
        try:
            bidi_url = next(match[0] for line in firefox.stderr if (match := re.search(r"ws://\S+", line)))
            options = {"timeout": TIMEOUT_SECONDS, "suppress_origin": True, "http_no_proxy": ["*"]}
            with closing(websocket.create_connection(f"{bidi_url}/session", **options)) as connection:
                yield Tab(connection)
        finally:
            firefox.terminate()


def test_back_navigation_restores_a_ranking_and_a_triage(tab, server_url):
    tab.open_url(f"{server_url}/disease?name=lung+cancer")
    tab.wait_until("document.getElementById('ranking')")
    tab.run_script("const show = document.getElementById('show'); show.value = 'known'; show.form.requestSubmit()")
    tab.wait_until("document.querySelector('#ranking .known')")
    tab.run_script("history.back()")
    tab.wait_until("!document.querySelector('#ranking .known') && document.getElementById('show').value == 'predicted'")

    tab.open_url(f"{server_url}/triage?disease=glioma")
    tab.run_script(
        """const transfer = new DataTransfer();
        transfer.items.add(new File(["miRNA,logFC,FDR\\nmiR-21,2,0.01\\nmiR-126,1,0.5\\n"], "mine.csv"));
        document.getElementById("file").files = transfer.files;
        document.getElementById("workspace").requestSubmit()"""
    )
    has_result = "document.querySelectorAll('.tabulator a.label').length == 2"
    tab.wait_until(has_result)
    tab.run_script("document.querySelector('a.label').click()")
    tab.wait_until("document.querySelector('.verdict')")
    tab.run_script("history.back()")
    tab.wait_until(f"{has_result} && document.getElementById('file').files[0].name == 'mine.csv'")
