"""Django names a model's table after its application and its class, unless `Meta` does."""

from thrice.extractor.services.network import LinkedTable, Network

_MODELS = ("Model", "AbstractUser", "AbstractBaseUser")


def link(network: Network) -> None:
    options = {
        (model.id, kind): text
        for kind in ("abstract", "proxy", "db_table", "app_label")
        for model, (text,) in network.notes_on("django-orm", kind)
    }
    for model in network.classes("python"):
        names = network.base_names(model)
        if not any(it.startswith("django.") and it.rpartition(".")[2] in _MODELS for it in names):
            continue
        if "true" in (options.get((model.id, "abstract")), options.get((model.id, "proxy"))):
            continue
        label = options.get((model.id, "app_label")) or _application(model.module.path)
        table = options.get((model.id, "db_table")) or f"{label}_{model.definition.name.lower()}"
        if label or (model.id, "db_table") in options:
            network.tables.append(LinkedTable("django", model, table))


def _application(path: str) -> str:
    """The folder that holds `models.py` or `models/`, or else the file's own."""
    parts = path.removesuffix(".py").split("/")
    end = len(parts) - 1 - parts[::-1].index("models") if "models" in parts else len(parts) - 1
    return parts[end - 1] if end else ""
