//! The statements of Trino, through its Python client.

use deltacheck_model::sql::{DataFusion, Dialect, render};
use deltacheck_model::{
    Alter, Assignment, Batch, BinaryOp, Clause, DataType, Definition, Expr, Field, Request, Row, RowEvaluator, Schema,
    Side, Then, Value, When,
};

use super::files::removes_only_what_it_has;
use super::literal::{around_path, arrow_fields, point, text};
use crate::calls::{Point, Range, Read, Write};
use crate::ending::Rows;
use crate::error::Result;
use crate::text::{joined, lacks};

const ENGINE: &str = "Trino";
const PROPERTIES: [(&str, &str); 4] = [
    ("delta.checkpointInterval", "checkpoint_interval"),
    ("delta.columnMapping.mode", "column_mapping_mode"),
    ("delta.enableChangeDataFeed", "change_data_feed_enabled"),
    ("delta.enableDeletionVectors", "deletion_vectors_enabled"),
];

/// It comes after the table's folder is made.
const START: &str = r#"# A Trino on this machine, whose catalog `delta` reads and writes `local://` paths, and may register tables.
server = os.environ.get("TRINO_URL", "http://127.0.0.1:8080")
cursor = trino.dbapi.connect(server, user="test", catalog="delta", schema=Path(path).name, timezone="UTC").cursor()
cursor.execute(f"CREATE SCHEMA {Path(path).name}").fetchall()"#;

/// Connects, and puts the table in the catalog if it comes as files.
pub(super) fn start(has_files: bool) -> String {
    let register = around_path("CALL system.register_table(CURRENT_SCHEMA, 't', 'local://", "')");
    if has_files { format!("{START}\n{}", execute(&register)) } else { START.to_owned() }
}

pub(super) fn write(write: &Write) -> Result<String> {
    let table = &write.on.schema;
    let alter = |change: String| format!("ALTER TABLE t {change}");
    Ok(statement(&match &write.request {
        _ if write.writer.is_some() => return lacks(ENGINE, "a write from an old snapshot"),
        Request::Create(definition) => return define("CREATE", definition),
        Request::Replace(definition) => return define("CREATE OR REPLACE", definition),
        Request::Append(rows) => format!("INSERT INTO t ({}) {}", names(&rows.schema), values(rows, table)?),
        Request::Delete { predicate } => format!("DELETE FROM t{}", filter(predicate.as_ref(), table)),
        Request::Update { assignments, predicate } => {
            format!("UPDATE t SET {}{}", changes(assignments, table), filter(predicate.as_ref(), table))
        }
        Request::Merge { source, on, clauses } => {
            let clauses = clauses.iter().map(|own| clause(own, table)).collect::<Result<String>>()?;
            let (rows, names) = (values(source, table)?, names(&source.schema));
            format!("MERGE INTO t USING ({rows}) AS s ({names}) ON {}{clauses}", sql(on, table))
        }
        Request::Optimize { predicate, z_order } if z_order.is_empty() => {
            alter(format!("EXECUTE optimize{}", filter(predicate.as_ref(), table)))
        }
        Request::Vacuum(vacuum) if !vacuum.lite && !vacuum.dry_run && vacuum.keep.is_empty() => {
            let call = format!("CALL system.vacuum(CURRENT_SCHEMA, 't', '{}h')", vacuum.retain_hours.unwrap_or(168));
            let leave = vacuum.unchecked.then(|| statement("SET SESSION delta.vacuum_min_retention = '0h'") + "\n");
            return Ok(leave.unwrap_or_default() + &statement(&call));
        }
        Request::Alter(Alter::AddColumns(new)) if new.len() == 1 => alter(format!("ADD COLUMN {}", column(&new[0]))),
        Request::Alter(Alter::RenameColumn { column, to }) => {
            alter(format!("RENAME COLUMN {} TO {}", Trino.identifier(column), Trino.identifier(to)))
        }
        Request::Alter(Alter::DropColumn(column)) => alter(format!("DROP COLUMN {}", Trino.identifier(column))),
        Request::Alter(Alter::DropNotNull(column)) => {
            // It takes the quotes for a part of the name.
            let is_plain = column.chars().all(|letter| letter.is_ascii_lowercase());
            alter(format!(
                "ALTER COLUMN {} DROP NOT NULL",
                if is_plain { column.clone() } else { Trino.identifier(column) }
            ))
        }
        Request::Alter(Alter::SetProperties(given)) => {
            alter(format!("SET PROPERTIES {}", properties(given)?.join(", ")))
        }
        other => return lacks(ENGINE, &format!("this {}", other.name())),
    }))
}

pub(super) fn select(read: &Read) -> Result<String> {
    if read.writer.is_some() {
        return lacks(ENGINE, "a read of an old snapshot");
    }
    let table = &read.on.schema;
    let named = |names: &Vec<String>| Schema::new(names.iter().filter_map(|name| table.field(name)).cloned().collect());
    let columns = read.scan.columns.as_ref().map_or("*".to_owned(), |all| joined(all, |name| Trino.identifier(name)));
    let (start, end) = (format!("SELECT {columns} FROM t"), filter(read.scan.predicate.as_ref(), table));
    let query = match &read.at {
        None => text(&(start + &end)),
        Some(Point::Version(version)) => around(&format!("{start} FOR VERSION AS OF "), version, &end),
        Some(time) => around(
            &format!("{start} FOR TIMESTAMP AS OF TIMESTAMP '"),
            &format!("str({})", point(time)),
            &format!("'{end}"),
        ),
    };
    let schema = read.scan.columns.as_ref().map_or_else(|| table.clone(), named);
    let loose: Vec<Field> = schema.fields.iter().map(|it| Field::nullable(&it.name, it.data_type.loosened())).collect();
    Ok(format!(
        "schema = pa.schema({})\npa.Table.from_pylist([dict(zip(schema.names, row)) for row in {}], schema)",
        arrow_fields(&loose),
        execute(&query)
    ))
}

/// A read that is to give `rows`. Trino rounds microseconds as it reads, so those are looked for in the data files.
pub(super) fn select_exactly(read: &Read, rows: &Rows) -> Result<String> {
    fn has_microseconds(cell: &Value) -> bool {
        match cell {
            Value::Timestamp(micros) => micros % 1000 != 0,
            Value::Struct(parts) | Value::Array(parts) => parts.iter().any(has_microseconds),
            Value::Map(entries) => entries.iter().any(|(key, value)| has_microseconds(key) || has_microseconds(value)),
            _ => false,
        }
    }
    let (table, scan, has_vectors) = (&read.on, &read.scan, read.on.is_on("delta.enableDeletionVectors"));
    if !rows.choices.iter().flatten().flatten().any(has_microseconds) {
        let why = "# Trino knows a file by its path alone, so only the log shows a `remove` with the wrong vector.";
        let log = has_vectors.then(|| format!("{why}\n{}\n", removes_only_what_it_has()));
        return Ok(log.unwrap_or_default() + &select(read)?);
    }
    let is_plain = !table.is_mapped() && table.partition_by.is_empty() && !has_vectors;
    if !is_plain || read.at.is_some() || scan.predicate.is_some() || scan.columns.is_some() {
        return lacks(ENGINE, "this read of microseconds");
    }
    Ok(format!(
        "files = [Path(path, Path(file).name) for [file] in {}]\n\
         pq.read_table(files, schema=pa.schema({}))",
        statement("SELECT DISTINCT \"$path\" FROM t"),
        arrow_fields(&table.schema.fields)
    ))
}

pub(super) fn feed(range: &Range) -> Result<String> {
    let end = match &range.to {
        None => String::new(),
        Some(Point::Version(last)) => format!(" + {}", around(" WHERE _commit_version <= ", last, "")),
        Some(_) => return lacks(ENGINE, "a change feed up to a time"),
    };
    let start = "SELECT * FROM TABLE(system.table_changes(CURRENT_SCHEMA, 't'";
    let query = match &range.from {
        Point::Version(first) if first == "0" => text(&format!("{start}))")),
        // It takes the version before the first.
        Point::Version(first) => around(&format!("{start}, "), first, " - 1))"),
        _ => return lacks(ENGINE, "a change feed since a time"),
    };
    Ok(format!(
        "feed = {}\npa.Table.from_pylist([dict(zip([each.name for each in cursor.description], row)) for row in feed])",
        execute(&(query + &end))
    ))
}

pub(super) fn history() -> String {
    statement("SELECT version FROM \"t$history\"")
}

fn execute(query: &str) -> String {
    format!("cursor.execute({query}).fetchall()")
}

fn statement(sql: &str) -> String {
    execute(&text(sql))
}

/// A Python string with a number, or the value of some code, between two texts.
fn around(before: &str, code: &str, after: &str) -> String {
    match code.parse::<u64>() {
        Ok(_) => text(&format!("{before}{code}{after}")),
        Err(_) => format!("{} + str({code}) + {}", text(before), text(after)),
    }
}

fn define(verb: &str, table: &Definition) -> Result<String> {
    if !table.rules.is_empty() || !table.cluster_by.is_empty() || !table.constraints.is_empty() {
        return lacks(ENGINE, "a table with rules or clustering");
    }
    let mut settings = properties(&table.properties)?;
    let partitions = joined(&table.partition_by, |name| quoted(name));
    settings.extend((!partitions.is_empty()).then(|| format!("partitioned_by = ARRAY[{partitions}]")));
    let settings: String = settings.iter().map(|setting| format!(", {setting}")).collect();
    let start = format!("{verb} TABLE t ({}) WITH (location = 'local://", joined(&table.schema.fields, column));
    Ok(execute(&around_path(&start, &format!("'{settings})"))))
}

fn properties<'a>(given: impl IntoIterator<Item = (&'a String, &'a String)>) -> Result<Vec<String>> {
    let setting = |(key, value): (&String, &String)| match PROPERTIES.iter().find(|(own, _)| own == key) {
        Some((_, name)) if value.parse::<bool>().is_ok() || value.parse::<u64>().is_ok() => {
            Ok(format!("{name} = {value}"))
        }
        Some((_, name)) => Ok(format!("{name} = {}", quoted(value))),
        None => lacks(ENGINE, &format!("the property {key}")),
    };
    given.into_iter().map(setting).collect()
}

fn names(schema: &Schema) -> String {
    joined(&schema.fields, |field| Trino.identifier(&field.name))
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn column(field: &Field) -> String {
    let required = if field.nullable { "" } else { " NOT NULL" };
    format!("{} {}{required}", Trino.identifier(&field.name), data_type(&field.data_type))
}

fn data_type(of: &DataType) -> String {
    match of {
        DataType::Float => "REAL".to_owned(),
        DataType::String => "VARCHAR".to_owned(),
        DataType::Binary => "VARBINARY".to_owned(),
        DataType::Timestamp => "TIMESTAMP(3) WITH TIME ZONE".to_owned(),
        DataType::TimestampNtz => "TIMESTAMP(6)".to_owned(),
        DataType::Struct(fields) => {
            format!("ROW({})", joined(fields, |it| column(&Field::nullable(&it.name, it.data_type.clone()))))
        }
        DataType::Array { element, .. } => format!("ARRAY({})", data_type(element)),
        DataType::Map { key, value, .. } => format!("MAP({}, {})", data_type(key), data_type(value)),
        other => other.to_string(),
    }
}

fn values(batch: &Batch, table: &Schema) -> Result<String> {
    let fields = &batch.schema.fields;
    // It matches the fields of two structs by their places.
    let is_other = |own: &Field| table.field(&own.name).is_some_and(|it| it.data_type.loosened() != own.data_type);
    if batch.options != Default::default() || fields.iter().any(|own| own.data_type.is_nested() && is_other(own)) {
        return lacks(ENGINE, "these rows");
    }
    let row = |row: &Row| format!("ROW({})", joined(row.iter().zip(fields), |(cell, own)| typed(cell, &own.data_type)));
    Ok(match batch.rows.is_empty() {
        true => format!("VALUES {} LIMIT 0", row(&vec![Value::Null; fields.len()])),
        false => format!("VALUES {}", joined(&batch.rows, row)),
    })
}

fn typed(cell: &Value, of: &DataType) -> String {
    let parts = of.parts();
    let part = |place: usize, cell: &Value| typed(cell, parts.get(place).unwrap_or(&of));
    let plain = match cell {
        Value::Struct(cells) => format!("ROW({})", joined(cells.iter().enumerate(), |(place, it)| part(place, it))),
        Value::Array(items) => format!("ARRAY[{}]", joined(items, |item| part(0, item))),
        Value::Map(entries) => {
            let keys = joined(entries, |(key, _)| part(0, key));
            format!("MAP(ARRAY[{keys}], ARRAY[{}])", joined(entries, |(_, value)| part(1, value)))
        }
        Value::Null if *of != DataType::Void => "NULL".to_owned(),
        Value::Int(number) if *of != DataType::Integer => return format!("{of} '{number}'"),
        _ => return Trino.literal(cell),
    };
    format!("CAST({plain} AS {})", data_type(of))
}

fn filter(predicate: Option<&Expr>, table: &Schema) -> String {
    predicate.map(|own| format!(" WHERE {}", sql(own, table))).unwrap_or_default()
}

fn changes(assignments: &[Assignment], table: &Schema) -> String {
    joined(assignments, |each| format!("{} = {}", Trino.identifier(&each.column), assigned(each, table)))
}

/// An UPDATE takes only a type that widens to the column's.
fn assigned(Assignment { column, value }: &Assignment, table: &Schema) -> String {
    let (own, to) = (type_of(value, table), table.field(column).map(|field| &field.data_type));
    match to {
        Some(to) if *to != own && own.is_numeric() && to.is_numeric() => {
            sql(&Expr::cast(value.clone(), to.clone()), table)
        }
        Some(to) if own.is_temporal() && to.is_temporal() => {
            format!("CAST({} AS {})", sql(value, table), data_type(to))
        }
        _ => sql(value, table),
    }
}

fn clause(clause: &Clause, table: &Schema) -> Result<String> {
    let of_source =
        |it: &Field| Assignment { column: it.name.clone(), value: Expr::column(Some(Side::Source), &it.name) };
    let set = match &clause.then {
        Then::Set(set) => set.clone(),
        _ => table.fields.iter().map(of_source).collect(),
    };
    let condition = clause.condition.as_ref().map(|own| format!(" AND {}", sql(own, table))).unwrap_or_default();
    Ok(match (clause.when, &clause.then) {
        (When::NotMatchedBySource, _) => return lacks(ENGINE, "WHEN NOT MATCHED BY SOURCE"),
        (When::Matched, Then::Delete) => format!(" WHEN MATCHED{condition} THEN DELETE"),
        (When::Matched, _) => format!(" WHEN MATCHED{condition} THEN UPDATE SET {}", changes(&set, table)),
        (When::NotMatched, _) => format!(
            " WHEN NOT MATCHED{condition} THEN INSERT ({}) VALUES ({})",
            joined(&set, |each| Trino.identifier(&each.column)),
            joined(&set, |each| assigned(each, table))
        ),
    })
}

fn sql(expr: &Expr, table: &Schema) -> String {
    let mut expr = expr.clone();
    spell_out(&mut expr, table);
    render(&expr, &Trino)
}

/// A column of a MERGE's source is taken to have the type of the table's.
fn type_of(expr: &Expr, table: &Schema) -> DataType {
    let mut expr = expr.clone();
    expr.rewrite(&mut |node| {
        if let Expr::Column(column) = node {
            column.side = None;
        }
    });
    RowEvaluator::new(&expr, table).map_or(DataType::Void, |bound| bound.data_type().clone())
}

/// Writes out the conversions for which Trino's rule is not the model's.
fn spell_out(expr: &mut Expr, table: &Schema) {
    let types: Vec<DataType> = expr.operands().into_iter().map(|operand| type_of(operand, table)).collect();
    let cuts = matches!(expr, Expr::Cast(_, to) if to.is_integer());
    let divides = matches!(expr, Expr::Binary(_, BinaryOp::Divide, _));
    let time = types.iter().find(|own| own.is_temporal());
    let is_mixed = types.iter().any(|own| own.is_numeric() && *own != DataType::Float);
    for (operand, own) in expr.operands_mut().into_iter().zip(&types) {
        spell_out(operand, table);
        let plain = operand.clone();
        *operand = match (own, time) {
            // Its cast rounds.
            _ if cuts && (own.is_floating() || own.is_decimal()) => {
                let fraction = Expr::binary(plain.clone(), BinaryOp::Remainder, Expr::Literal(Value::Int(1)));
                Expr::binary(plain, BinaryOp::Subtract, fraction)
            }
            (DataType::String, Some(time)) => Expr::cast(plain, time.clone()),
            _ if divides || (*own == DataType::Float && is_mixed) => Expr::cast(plain, DataType::Double),
            _ => plain,
        };
    }
}

struct Trino;

impl Dialect for Trino {
    fn identifier(&self, name: &str) -> String {
        DataFusion.identifier(name)
    }

    fn literal(&self, value: &Value) -> String {
        let text = DataFusion::text(value);
        match value {
            Value::String(_) => quoted(&text),
            Value::Float(_) => format!("REAL '{}'", text.replace("inf", "Infinity")),
            Value::Double(_) => format!("DOUBLE '{}'", text.replace("inf", "Infinity")),
            Value::Decimal(_) => format!("DECIMAL '{text}'"),
            Value::Date(_) => format!("DATE '{text}'"),
            Value::Timestamp(_) => format!("TIMESTAMP '{text} UTC'"),
            Value::TimestampNtz(_) => format!("TIMESTAMP '{text}'"),
            _ => value.to_string(),
        }
    }

    fn cast(&self, operand: &str, to: &DataType) -> String {
        // A column has milliseconds, but an expression need not be rounded.
        let to = if *to == DataType::Timestamp { "TIMESTAMP(6) WITH TIME ZONE".to_owned() } else { data_type(to) };
        format!("CAST({operand} AS {to})")
    }

    fn null_safe_equal(&self, left: &str, right: &str) -> String {
        DataFusion.null_safe_equal(left, right)
    }

    fn field(&self, parent: &str, name: &str) -> String {
        format!("{parent}.{}", self.identifier(name))
    }
}
