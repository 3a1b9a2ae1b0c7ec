"""Reading ceilings that were pinned without one for RSS."""

from pathlib import Path

from thrice.results.graders.ceilings_pin import limits_for
from thrice.results.records.ceilings import Ceilings, RepoCeilings, read_ceilings
from thrice.results.records.measures import Measure
from thrice.results.store.sweeps import Store


def load_ceilings(path: Path, store: Store) -> Ceilings:
    return with_rss(read_ceilings(path), store)


def with_rss(ceilings: Ceilings, store: Store) -> Ceilings:
    """Each gets the RSS ceiling that `pin` would give it, if the store has the sweeps it names."""
    repos = [repo for section in ceilings.shape for repo in section.repos.values()]
    wanted = {it for repo in repos if Measure.PEAK_RSS not in repo.limits for it in repo.sweeps}
    if not wanted:
        return ceilings
    sweeps = {it: store.sweep(it) for it in wanted.intersection(store.sweep_ids())}

    def completed(name: str, repo: RepoCeilings) -> RepoCeilings:
        named = [sweeps[it] for it in repo.sweeps if it in sweeps]
        records = [record for sweep in named if (record := sweep.record(name))]
        if Measure.PEAK_RSS in repo.limits or not records:
            return repo
        # A limit stays as the file has it, unless it was set from a sliver of the memory.
        again = limits_for(records)
        limits = {measure: limit for measure, limit in repo.limits.items() if measure in again}
        limits[Measure.PEAK_RSS] = again[Measure.PEAK_RSS]
        return repo.model_copy(update={"limits": limits})

    sections = (
        it.model_copy(update={"repos": {name: completed(name, r) for name, r in it.repos.items()}})
        for it in ceilings.shape
    )
    return Ceilings(shape=tuple(sections))
