"""Start the installed app, and fetch its page and the files that the package must carry."""

import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

line, own_data = [sys.executable, "-m", "des", "app", "--no-browser"], os.environ | {"XDG_DATA_HOME": str(Path.cwd())}
with subprocess.Popen(line, env=own_data, stdout=subprocess.PIPE, text=True) as app:
    try:
        link = re.findall(r"http\S+", app.stdout.readline())[0]
        for path in "", "static/app.js", "static/app.css":
            print(f"/{path}:", build_opener(ProxyHandler({})).open(link.replace("?", f"{path}?")).status)
    finally:
        app.terminate()
