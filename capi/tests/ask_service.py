"""Starts the Go example on a free loopback port, and prints its answers to three requests."""

import http.client
import subprocess
import sys

REQUESTS = {
    "/add": '{"a": [1, 2], "b": [10, 20]}',
    "/paths": """{"vertices": 3, "route": {"from": 0, "to": 2},
        "arcs": [{"from": 0, "to": 1, "weight": 4}, {"from": 1, "to": 2, "weight": 3}]}""",
    "/route": '{"from": "College", "to": "Market"}',
}


def main() -> None:
    command = [sys.argv[1], "-listen", "127.0.0.1:0", *sys.argv[2:]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
        try:
            assert service.stdout is not None
            port = int(service.stdout.readline().rpartition(":")[2])
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
            for path, body in REQUESTS.items():
                connection.request("POST", path, body)
                print(connection.getresponse().read().decode(), end="")
        finally:
            service.terminate()


if __name__ == "__main__":
    main()
