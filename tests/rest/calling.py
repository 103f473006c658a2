"""A thin way to call the REST API."""

import json


class Rest:
    def __init__(self, http, url, headers):
        self.http, self.url, self.headers = http, url, headers

    @classmethod
    def of(cls, api):
        return cls(api.http, f"{api.url}/api/v1", api.headers)

    async def send(self, method, path="", body=None, **query):
        """A dict goes as JSON, and any other body as it is."""
        content = json.dumps(body) if isinstance(body, dict) else body
        return await self.http.request(
            method, self.url + path, content=content, params=query, headers=self.headers
        )

    async def get(self, path="", **query):
        return answer(await self.send("GET", path, **query))

    async def post(self, path, **body):
        return answer(await self.send("POST", path, body))

    def at(self, session_id):
        return Rest(self.http, f"{self.url}/sessions/{session_id}", self.headers)

    async def session(self, **body):
        return self.at((await self.post("/sessions", **body))["session_id"])

    async def window(self, **query):
        return (await self.get("/context", **query))["stm_events"]

    async def search(self, query, **body):
        return (await self.post("/context/search", query=query, **body))["results"]


def answer(response):
    assert response.status_code == 200, response.text
    return response.json()


def refusal(response):
    return response.status_code, response.json()["errors"][0]["message"]
