"""Takes mail on loopback, and writes the parts of the last message to sent.json."""

import email
import email.policy
import json
import signal
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session


class Recorder:
    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        message = email.message_from_bytes(envelope.original_content, policy=email.policy.default)
        html = message.get_body(("html",))
        parts = {
            "to": envelope.rcpt_tos,
            "subject": message["subject"],
            "html": html.get_content() if html else None,
            "attachments": {part.get_filename(): part.get_content() for part in message.iter_attachments()},
        }
        Path("sent.json").write_text(json.dumps(parts, ensure_ascii=False), encoding="utf-8")
        return "250 OK"


Controller(Recorder(), hostname="127.0.0.1", port=int("{{port3}}")).start()
signal.pause()
