"""`models` and `env`."""

import shutil
from typing import Annotated

import typer

from topicbench.cli import options as o
from topicbench.cli.output import show
from topicbench.corpus.messages import log, unknown

env = o.group("List, install and remove the environments that some models run in.")


def models(
    name: Annotated[str | None, typer.Argument(help="A model, to see its settings.", show_default=False)] = None,
) -> None:
    """Show which models are ready, and how to get the rest."""
    from topicbench.adapters.isolation.provide import provide
    from topicbench.adapters.isolation.runtime import Unavailable
    from topicbench.adapters.registry import adapter_for, locations
    from topicbench.reporting.table import Column, Table, text

    rows = []
    if name:
        adapter = adapter_for(name)
        for key, setting in adapter.settings.items():
            grid = ", ".join(map(str, adapter.grid.get(key, ())))
            rows.append(
                [
                    key,
                    "unset" if setting.default in (None, "") else str(setting.default),
                    setting.about,
                    setting.valid,
                    grid,
                ]
            )
        title, caption, headings = (
            f"{name}: {adapter.about}",
            f"Change one with --set {name}.SETTING=VALUE.",
            ["Setting", "Default", "Meaning", "Values", "Grid"],
        )
    else:
        for model in locations():
            adapter = adapter_for(model)
            try:
                versions = provide(adapter, install=False)[1]
                state = (
                    f"ready ({adapter.library} {versions[adapter.library]})" if adapter.library in versions else "ready"
                )
            except Unavailable as error:
                state = str(error)
            rows.append([model, adapter.about, state])
        title, caption, headings = (
            "Models",
            "`topicbench models NAME` shows a model's settings.",
            ["Model", "What runs", "State"],
        )
    columns = [Column(heading, "prose" if i else "key") for i, heading in enumerate(headings)]
    show(Table("", title, caption, columns, [[*map(text, row)] for row in rows] or [[text("none")] + [text("")] * 4]))


@env.command("list")
def list_() -> None:
    """Show the environments in the cache."""
    from topicbench.adapters.isolation.environments import stored_environments

    folders = stored_environments()
    for folder in folders:
        print(
            f"{folder.name.rpartition('-')[0]:24} {'ready' if (folder / 'ready.json').exists() else 'unfinished':11} "
            f"{folder}"
        )
    if not folders:
        print("None is set up. Each is on first use, or with: topicbench env install NAME")


@env.command()
def install(names: Annotated[list[str], typer.Argument(help="guidedlda, r, r-btm, or a model.")]) -> None:
    """Set up environments now, rather than on first use."""
    from topicbench.adapters.isolation.provide import provide
    from topicbench.adapters.isolation.runtime import Unavailable
    from topicbench.adapters.registry import adapter_for, locations

    adapters = {model: adapter_for(model) for model in locations()}
    adapters = {adapter.environment: adapter for adapter in adapters.values() if adapter.environment} | adapters
    for name in set(names) - adapters.keys():
        raise unknown("environment or model", name, adapters)
    status = 0
    for name in names:
        try:
            print(f"{name} is ready: {', '.join(map(' '.join, provide(adapters[name])[1].items()))}")
        except Unavailable as error:
            log.info("%s is unavailable: %s", name, error)
            status = 1
    raise typer.Exit(status)


@env.command()
def remove(
    names: Annotated[
        list[str], typer.Argument(help="Names from `env list`, or embeddings for the cached sentence vectors.")
    ],
) -> None:
    """Delete environments from the cache."""
    from topicbench.adapters.isolation.environments import remove_environment, stored_environments
    from topicbench.corpus.storage import cache_dir

    stored = [(folder.name.rpartition("-")[0], folder) for folder in stored_environments()]
    known = [*dict(stored), "embeddings"]
    for name in set(names) - set(known):
        raise unknown("environment", name, known)
    for name, folder in stored:
        if name in names:
            remove_environment(folder)
    if "embeddings" in names:
        shutil.rmtree(cache_dir("embeddings"), ignore_errors=True)
    print(f"Removed {', '.join(names)}.")
