"""A secret in a URL reaches no store, no report and no output."""

import zstandard

from tests.support.corpora import MOODY, corpus_of, statuses
from tests.support.machine import NOBODY_LISTENS, document, thrice, write

SECRET = "s3cr3t"
LOGIN = f"http://user:{SECRET}@{NOBODY_LISTENS}"


def leaks(folders, *processes):
    texts = {str(done.args): (done.stdout + done.stderr).encode() for done in processes}
    for path in (it for folder in folders for it in folder.rglob("*") if it.is_file()):
        raw = path.read_bytes()
        is_packed = path.suffix == ".zst"
        texts[path.name] = zstandard.decompress(raw, 1 << 20) if is_packed else raw
    return [name for name, text in texts.items() if SECRET.encode() in text]


def test_not_from_a_source_that_fails_or_from_a_log(tmp_path, store):
    sha256, commit = f'sha256 = "{"0" * 64}"', f'commit = "{"0" * 40}"'
    entries = {
        "token": f'archive = "http://{NOBODY_LISTENS}/a.tgz?token={SECRET}"\n{sha256}',
        "signed": f'archive = "http://{NOBODY_LISTENS}/a.tgz?x=1&t={SECRET}"\n{sha256}',
        "login": f'git = "{LOGIN}/a.git"\n{commit}\nbrowse = "{LOGIN}/{{path}}"',
    }
    with corpus_of(tmp_path, ["talks"]).open("a") as corpus:
        corpus.writelines(f'[[repo]]\nname = "{name}"\n{it}\n' for name, it in entries.items())
    subject = f'name = "a"\n[index]\ncommand = ["ls", "{LOGIN}"]\noutputs = ["{{stdout}}"]\n'
    write(tmp_path, {"subject.toml": subject})
    options = ("--subject", "subject.toml", "--corpus", "corpus.toml", "--sandbox", "process")
    swept = thrice("sweep", *options, "--json", cwd=tmp_path)
    expected = dict.fromkeys(entries, "source_unavailable") | {"talks": "crashed"}
    assert statuses(document(swept, 1)) == expected
    later = [thrice("show"), thrice("report", "--out", tmp_path / "site")]
    assert leaks([store.backend.root, tmp_path / "site"], swept, *later) == []


def test_not_from_a_corpus_on_the_command_line(store):
    options = ("--subject", MOODY, "--sandbox", "process", "--json")
    swept = thrice("sweep", "--corpus", f"repo:{LOGIN}/a.git@{'0' * 40}", *options)
    assert statuses(document(swept, 2)) == {"a": "source_unavailable"}
    unpinned = thrice("sweep", "--corpus", f"repo:{LOGIN}", *options)
    assert leaks([store.backend.root], swept, unpinned) == []


def test_not_from_a_requirement_or_a_mistake(tmp_path, store):
    start = f'name = "a"\npip = ["x @ {LOGIN}/x.zip"]\n'
    files = {
        "fails.toml": start + '[index]\ncommand = ["x"]\noutputs = ["{stdout}"]\n',
        "invalid.toml": start.replace('"]', "]"),
        "mistyped.toml": f'index = "{"x" * 40} {LOGIN}"\n',
    }
    write(tmp_path, files)
    options = ("--sandbox", "process", "--corpus", corpus_of(tmp_path, ["a"]), "--json")
    runs = [
        thrice("sweep", "--subject", tmp_path / it, *options, env={"PIP_RETRIES": "0"})
        for it in files
    ]
    runs.append(thrice("sweep", "--sandbox", LOGIN))
    assert ([done.returncode for done in runs], leaks([], *runs)) == ([2] * 4, [])
