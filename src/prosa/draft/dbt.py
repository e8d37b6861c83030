"""Descriptions, keys, joins and metrics from a dbt project's manifest.json."""

from pathlib import Path
from typing import Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from prosa.catalog.model import ForeignKey, Table
from prosa.core.errors import SetupError
from prosa.core.text import one_line
from prosa.draft.outline import Draft, name_in_notes

_AGGREGATES = {
    "sum": "sum({})",
    "min": "min({})",
    "max": "max({})",
    "average": "avg({})",
    "count": "count({})",
    "count_distinct": "count(DISTINCT {})",
    "sum_boolean": "count(*) FILTER (WHERE {})",
    "median": "percentile_cont(0.5) WITHIN GROUP (ORDER BY {})",
}


class _Described(BaseModel):
    name: str = ""
    description: str | None = None


class _Test(BaseModel):
    name: str
    arguments: dict[str, Any] = Field({}, validation_alias=AliasPath("kwargs"))


class _Dependencies(BaseModel):
    nodes: list[str] = []


class _Node(_Described):
    schema_name: str | None = Field(None, alias="schema")
    alias: str | None = None
    identifier: str | None = None
    columns: dict[str, _Described] = {}
    test_metadata: _Test | None = None
    attached_node: str | None = None
    depends_on: _Dependencies = _Dependencies()
    config: dict[str, Any] = {}


class _Measure(_Described):
    agg: str
    expr: str | int | None = None
    non_additive_dimension: Any = None


class _SemanticModel(BaseModel):
    depends_on: _Dependencies = _Dependencies()
    measures: list[_Measure] = []


class _Metric(_Described):
    type: str = ""
    label: str | None = None
    filter: Any = None
    type_params: dict[str, Any] = {}


class Manifest(BaseModel):
    nodes: dict[str, _Node]
    sources: dict[str, _Node] = {}
    semantic_models: dict[str, _SemanticModel] = {}
    metrics: dict[str, _Metric] = {}


def read_manifest(path: Path) -> Manifest:
    try:
        return Manifest.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SetupError(
            f"{path} cannot be read: {error.strerror}. Give dbt's target/manifest.json."
        ) from None
    except (ValidationError, UnicodeError):
        raise SetupError(f"{path} is not a dbt manifest. `dbt parse` writes target/manifest.json.") from None


def add_manifest(draft: Draft, manifest: Manifest) -> None:
    tables: dict[str, Table] = {}
    for node_id, node in (manifest.nodes | manifest.sources).items():
        if not node.test_metadata and (table := _table_of(node, draft)):
            tables[node_id] = table
            draft.table(table).put("description", one_line(node.description or ""))
            for written, column in node.columns.items():
                if name := _column_of(table, written):
                    draft.column(table, name).put("description", one_line(column.description or ""))
    if not tables:
        draft.left_out.append("No model or source of the dbt manifest is in this database.")
    for node in manifest.nodes.values():
        _add_test(draft, node, tables)
    _add_metrics(draft, manifest, tables)


def _table_of(node: _Node, draft: Draft) -> Table | None:
    """A manifest built for a developer's target names other schemas."""
    name = node.identifier or node.alias or node.name
    if table := draft.tables.get((node.schema_name or "", name)):
        return table
    namesakes = [table for table in draft.tables.values() if table.name == name]
    return namesakes[0] if len(namesakes) == 1 else None


def _column_of(table: Table, written: object) -> str:
    name = str(written).strip('"')
    return next((one for one in (name, name.lower()) if one in table.columns), "")


def _add_test(draft: Draft, node: _Node, tables: dict[str, Table]) -> None:
    # A test of a source is attached to nothing, and depends on it last.
    tested = node.attached_node or next(reversed(node.depends_on.nodes), "")
    if not (test := node.test_metadata) or not (table := tables.get(tested)) or node.config.get("where"):
        return
    column = _column_of(table, test.arguments.get("column_name"))
    if test.name == "relationships" and column:
        target = tables.get(next((one for one in node.depends_on.nodes if one != tested), tested))
        if target and (theirs := _column_of(target, test.arguments.get("field"))):
            draft.joins[ForeignKey(table.key, (column,), target.key, (theirs,), "notes")] = False
    elif test.name in ("unique", "unique_combination_of_columns") and not table.primary_key:
        key = [_column_of(table, name) for name in test.arguments.get("combination_of_columns") or [column]]
        draft.table(table).put("key", key if all(key) else None)


def _add_metrics(draft: Draft, manifest: Manifest, tables: dict[str, Table]) -> None:
    measures = {
        measure.name: (table, _AGGREGATES[measure.agg].format(measure.expr or measure.name))
        for model in manifest.semantic_models.values()
        for table in filter(None, map(tables.get, model.depends_on.nodes))
        for measure in model.measures
        if measure.agg in _AGGREGATES and not measure.non_additive_dimension
    }
    added: set[str] = set()
    for metric in sorted(manifest.metrics.values(), key=lambda metric: metric.type != "simple"):
        parts = ("measure",) if metric.type == "simple" else ("numerator", "denominator")
        inputs = [metric.type_params.get(part) or {} for part in parts]
        # Without its filter, which is a template, a metric would be another number.
        names = ["" if metric.filter or one.get("filter") else one.get("name", "") for one in inputs]
        if metric.type == "simple" and names[0] in measures:
            table, sql = measures[names[0]]
            draft.metric(metric.name).put("table", name_in_notes(table))
            draft.metric(metric.name).put("sql", sql)
        elif metric.type == "ratio" and added.issuperset(names):
            draft.metric(metric.name).put("formula", " / ".join(names))
        else:
            draft.left_out.append(f"The dbt metric {metric.name}: only unfiltered sums and ratios are read.")
            continue
        added.add(metric.name)
        draft.metric(metric.name).put("description", one_line(metric.description or ""))
        draft.metric(metric.name).put(
            "synonyms", [metric.label] if metric.label not in (None, metric.name) else []
        )
