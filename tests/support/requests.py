"""What a submitter would send to a cluster."""

from thrice.cluster.sweep.request import Request


def request_for(options, check, groups, sweep_id="id", recipes=()):
    return Request(
        command=check.command(),
        sweep_ids=[sweep_id],
        recipes=recipes,
        groups=groups,
        invocation=options.invocation(),
        access=options.access(),
        choice=check.choice(),
    )
