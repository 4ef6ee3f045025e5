"""Says what cloud-init makes of each user data in a JSON list. It only calls functions that render and decode: nothing is written or run."""
import json
import logging
import sys
import warnings

from cloudinit import util
from cloudinit.config import cc_write_files
from cloudinit.handlers.jinja_template import render_jinja_payload
from jinja2 import TemplateSyntaxError

logging.disable(logging.CRITICAL)
warnings.simplefilter("ignore")
INSTANCE = {
    "v1": {"local_hostname": "node", "instance_id": "i-1", "distro": "ubuntu", "region": "north"},
    "ds": {"meta_data": {"local-hostname": "node", "hostname": "node"}},
}


def follow(user_data):
    try:
        rendered = render_jinja_payload(user_data, "user-data", INSTANCE)
    except Exception as error:
        is_syntax = isinstance(error, (TemplateSyntaxError, SyntaxError)) or "Syntax" in type(error).__name__
        return {"failure": "syntax" if is_syntax else "render"}
    if rendered is None:
        return {"failure": "render"}
    config = util.load_yaml(rendered)
    if not config:
        return {"failure": "yaml"}
    try:
        files = [cc_write_files.extract_contents(f["content"], cc_write_files.canonicalize_extraction(f.get("encoding")))
                 for f in config["write_files"]]
    except Exception:
        return {"failure": "decode"}
    return {"firstFile": files[0] if isinstance(files[0], str) else "", "script": util.shellify(config["runcmd"])}


json.dump([follow(user_data) for user_data in json.load(sys.stdin)], sys.stdout)
