"""Expectations of architectures and of clusters, as the text of their files."""


def row(name, more="", expect="labels", enforced=False):
    text = f'[[repo]]\nname = "{name}"\nexpect = "{expect}"\n{more}\n'
    if expect == "labels":
        text += '[[repo.architecture]]\nlabel = "mvc"\n'
        text += 'order = [["view", "controller"], ["service"], ["model"]]\n'
    return text + 'enforced_by = "a test"\n' * enforced


def service(name, expect, repo=None, more=""):
    text = f'[[cluster.service]]\nname = "{name}"\nrepo = "{repo or name}"\n'
    return f'{text}expect = "{expect}"\n{more}\n'


def cluster(name, *services, more=""):
    return f'[[cluster]]\nname = "{name}"\n{more}\n{"".join(services)}'
