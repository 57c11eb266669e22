"""A client of a real server, which signs in and uploads as the browser does."""

import hashlib
import uuid

import httpx

from tests.support.waiting import wait_for


class ApiClient(httpx.Client):
    """Paths are relative to /api/v1/."""

    def __init__(self, server_url, **options):
        super().__init__(base_url=f"{server_url}/api/v1/", timeout=120, trust_env=False, **options)
        self.event_hooks["request"] = [self._add_csrf_token]

    def _add_csrf_token(self, request):
        request.headers["X-CSRFToken"] = self.cookies.get("csrftoken", "")

    def read(self, path, **query):
        return self._json(self.get(path, params=query))

    def rows(self, path, **query):
        return self.read(path, page_size=10_000, **query)["results"]

    def create(self, path, **body):
        return self._json(self.post(path, json=body))

    def sign_in_with_link(self, link):
        self.get("auth/me/")
        return self.create("auth/link/", token=link.partition("#token=")[2])

    def upload(self, site, files, *, accession_number="A-1", assay="thick", **session):
        """Make a slide from {name: bytes}, and return it without waiting for its analysis."""
        slide = self.add_slide(site, accession_number, assay)
        self.send_files(self.declare(slide, files, **session), files)
        return slide

    def add_slide(self, site, accession_number="A-1", assay="thick"):
        details = {"site": site["id"], "accession_number": accession_number, "assay": assay}
        return self.create("slides/", id=new_id(), **details)

    def declare(self, slide, files, **session):
        return self.create(
            "sessions/", id=new_id(), slide=slide["id"], files=declared(files), **session
        )

    def send_files(self, session, files):
        """Send the missing chunks of those of a session's files that are in `files`."""
        for file in session["files"]:
            if file["name"] in files:
                for path, chunk, headers in chunks(
                    file, files[file["name"]], session["chunk_bytes"]
                ):
                    self._json(self.put(path, content=chunk, headers=headers))

    def finished(self, slide):
        """Wait until nothing more will happen to a slide, and return it."""

        def settled():
            row = self.read(f"slides/{slide['id']}/")
            return row if row["state"] in ("analysed", "incomplete") else None

        return wait_for(settled)

    @staticmethod
    def _json(response):
        assert response.is_success, f"{response.url}: {response.status_code} {response.text}"
        return response.json() if response.content else None


def new_id():
    return str(uuid.uuid4())


def declared(files):
    return [
        {
            "id": new_id(),
            "name": name,
            "size_bytes": len(content),
            "sha256": hashlib.sha256(content).hexdigest(),
        }
        for name, content in files.items()
    ]


def chunks(file, content, chunk_bytes):
    """The path, body and headers of each request that a file still needs."""
    for index in file["missing_chunks"]:
        chunk = content[index * chunk_bytes : (index + 1) * chunk_bytes]
        headers = {
            "Content-Type": "application/octet-stream",
            "X-Chunk-SHA256": hashlib.sha256(chunk).hexdigest(),
        }
        yield f"files/{file['id']}/chunks/{index}/", chunk, headers
