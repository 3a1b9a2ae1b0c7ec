"""The two kinds of agent: one that a file describes, and the built-in loop."""

from pathlib import Path
from urllib.parse import urlsplit

from thrice.checks.variance.agents import FILES, PROMPT, Agent, AgentFile, Price
from thrice.checks.variance.loop.project import READS
from thrice.checks.variance.loop.tools import SEARCH
from thrice.checks.variance.subject import OFFER
from thrice.images.recipe import Recipe
from thrice.results.errors import ThriceError
from thrice.results.support.userfiles import read_file, read_text

# With -I, so that no module of the repository stands in for one of Python's.
_START = "import sys; sys.path.insert(0, sys.argv.pop(1)); from loop.main import main; main()"


def load_agent(path: Path) -> Agent:
    described = read_file(path, AgentFile)
    files = [path.parent / Path(name).expanduser() for name in described.files]
    sources = {file.name: read_text(file) for file in files}
    if len(sources) < len(files):
        raise ThriceError(f"{path}, files: two have the same name, but all go into one folder.")
    return Agent(**dict(described), sources=sources)


def built_in_agent(
    endpoint: str, model: str, *, price: Price, key_env: str | None, turns: int
) -> Agent:
    # The address is not shown, since what is wrong with it may be a key.
    try:
        url = urlsplit(endpoint)
        is_address = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_address = False
    if not is_address:
        raise ThriceError("--endpoint should be a base URL, such as http://127.0.0.1:8080/v1.")
    if "@" in url.netloc or url.query or url.fragment:
        raise ThriceError(
            "--endpoint is stored, so it cannot hold a login or a query. Use --key-env for a key."
        )
    base = endpoint.rstrip("/").removesuffix("/chat/completions")
    flags = [f"--endpoint={base}", f"--model={model}", f"--turns={turns}", f"--prompt={PROMPT}"]
    flags += [f"--key-env={key_env}"] if key_env else []
    return Agent(
        name="built-in",
        model=model,
        reads=READS,
        command=("python3", "-IBc", _START, FILES, *flags),
        without_search=("--no-search",),
        search_tools=(SEARCH,),
        pip=("certifi",) if url.scheme == "https" else (),
        key_env=(key_env,) if key_env else (),
        price=price,
    )


def with_agent(recipe: Recipe, agent: Agent) -> Recipe:
    """The subject with what its offer and the agent need. All arms run in this one image."""
    offer = OFFER.of(recipe)
    recipe = recipe.with_packages((*(offer.pip if offer else ()), *agent.pip), agent.apt)
    return recipe.with_subject(build=(*recipe.subject.build, *agent.build))
