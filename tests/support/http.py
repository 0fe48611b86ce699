"""Plain HTTP requests to the servers that tests start."""

import asyncio
import urllib.error
import urllib.request


async def fetch(url, body=None, method=None, **headers):
    def send():
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        request = urllib.request.Request(url, body, named, method=method)
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as error:
            response = error
        return response.status, response.headers, response.read()

    return await asyncio.to_thread(send)
