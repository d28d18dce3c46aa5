//! The grammar of statements.

use std::collections::BTreeMap;

use sqlparser::tokenizer::Token;

use super::tokens::{Parsed, Position, SyntaxError, Tokens};
use crate::expr::Side;
use crate::operation::{
    Action, Assignment, Clause, Definition, Operation, Query, Step, Then, Vacuum, Values, VersionRef, When,
};
use crate::types::{Field, Schema, same_name};

impl Tokens {
    pub(super) fn steps(&mut self) -> Parsed<Vec<(Position, Step)>> {
        let mut steps = Vec::new();
        while !self.at_end() {
            // A printed finding marks its failing step with `>`, and must paste back as it is.
            if !self.eat(&Token::SemiColon) && !self.eat(&Token::Gt) {
                steps.push((self.position(), self.step()?));
                if !self.at_end() {
                    self.expect(&Token::SemiColon)?;
                }
            }
        }
        Ok(steps)
    }

    fn step(&mut self) -> Parsed<Step> {
        let label = self.eat(&Token::LBracket).then(|| self.name_before(&Token::RBracket)).transpose()?;
        let writer = (*self.peek(1) == Token::Colon).then(|| self.name_before(&Token::Colon)).transpose()?;
        let action = if self.eat_words("SELECT") {
            Action::Select(self.query()?)
        } else if self.eat_words("OPEN") {
            Action::Open(self.name()?.to_lowercase())
        } else {
            Action::Write(self.operation()?)
        };
        Ok(Step { label, writer, action })
    }

    fn name_before(&mut self, mark: &Token) -> Parsed<String> {
        let name = self.name()?.to_lowercase();
        self.expect(mark)?;
        Ok(name)
    }

    fn operation(&mut self) -> Parsed<Operation> {
        let statement = self.keyword_at(0).unwrap_or_default().to_ascii_uppercase();
        let rest: fn(&mut Self) -> Parsed<Operation> = match statement.as_str() {
            "CREATE" => Self::create,
            "INSERT" => Self::insert,
            "DELETE" => Self::delete,
            "UPDATE" => Self::update,
            "MERGE" => Self::merge,
            "OPTIMIZE" => Self::optimize,
            "VACUUM" => Self::vacuum,
            "CHECKPOINT" => |tokens| tokens.table_name().map(|()| Operation::Checkpoint),
            _ => {
                return Err(self
                    .expected("CREATE, INSERT, DELETE, UPDATE, MERGE, OPTIMIZE, VACUUM, CHECKPOINT, SELECT or OPEN"));
            }
        };
        self.advance();
        rest(self)
    }

    fn table_name(&mut self) -> Parsed<()> {
        if *self.peek(1) == Token::LParen && self.sees("table_changes") {
            return Err(self.error("the change feed cannot be read in a case"));
        }
        let position = self.position();
        let name = self.name()?;
        let table = self.table.get_or_insert_with(|| name.clone());
        if same_name(table, &name) {
            return Ok(());
        }
        Err(SyntaxError { position, cause: format!("a case has one table, `{table:.40}`, but this is `{name:.40}`") })
    }

    fn create(&mut self) -> Parsed<Operation> {
        self.expect_words("TABLE")?;
        self.table_name()?;
        let fields = self.bracketed_list(|tokens| {
            Ok(Field { name: tokens.name()?, data_type: tokens.data_type()?, nullable: !tokens.eat_words("NOT NULL") })
        })?;
        let mut definition = Definition { schema: Schema::new(fields), ..Definition::default() };
        loop {
            if definition.partition_by.is_empty() && self.eat_words("PARTITIONED BY") {
                definition.partition_by = self.bracketed_list(Self::name)?;
            } else if self.eat_words("TBLPROPERTIES") {
                self.bracketed_list(|tokens| tokens.property(&mut definition.properties))?;
            } else if self.after("USING", |tokens| tokens.expect_words("DELTA"))?.is_none() {
                return Ok(Operation::Create(definition));
            }
        }
    }

    fn property(&mut self, properties: &mut BTreeMap<String, String>) -> Parsed<()> {
        let position = self.position();
        let key = self.property_text()?;
        self.expect(&Token::Eq)?;
        match properties.insert(key.clone(), self.property_text()?) {
            Some(_) => Err(SyntaxError { position, cause: format!("the property '{key:.60}' is set twice") }),
            None => Ok(()),
        }
    }

    /// A string, a number, or bare words joined by dots.
    fn property_text(&mut self) -> Parsed<String> {
        match self.peek(0) {
            Token::Number(..) => self.whole_number("a number"),
            Token::Word(_) => {
                let mut words = vec![self.name()?];
                while self.eat(&Token::Period) {
                    words.push(self.name()?);
                }
                Ok(words.join("."))
            }
            _ => self.text(),
        }
    }

    fn insert(&mut self) -> Parsed<Operation> {
        let overwrite = self.eat_words("OVERWRITE");
        if !overwrite {
            self.expect_words("INTO")?;
        }
        self.eat_words("TABLE");
        self.table_name()?;
        let columns = self.column_list()?;
        let predicate = if overwrite { None } else { self.after("REPLACE WHERE", Self::expr)? };
        let rows = self.values()?.named(columns);
        Ok(match predicate {
            Some(predicate) => Operation::ReplaceWhere { predicate, rows },
            None if overwrite => Operation::Overwrite(rows),
            None => Operation::Append(rows),
        })
    }

    fn column_list(&mut self) -> Parsed<Option<Vec<String>>> {
        (*self.peek(0) == Token::LParen).then(|| self.bracketed_list(Self::name)).transpose()
    }

    /// `VALUES (...), ...`, or `SELECT * FROM t LIMIT 0` for no rows.
    fn values(&mut self) -> Parsed<Values> {
        if self.eat_words("SELECT") {
            let columns = self.projection()?;
            self.expect_words("LIMIT")?;
            self.expect(&Token::Number("0".to_owned(), false))?;
            return Ok(Values { columns, rows: Vec::new() });
        }
        self.expect_words("VALUES")?;
        Ok(Values { columns: None, rows: self.list(|tokens| tokens.bracketed_list(Self::expr))? })
    }

    fn delete(&mut self) -> Parsed<Operation> {
        self.expect_words("FROM")?;
        self.table_name()?;
        Ok(Operation::Delete { predicate: self.after("WHERE", Self::expr)? })
    }

    fn update(&mut self) -> Parsed<Operation> {
        self.table_name()?;
        self.expect_words("SET")?;
        Ok(Operation::Update { assignments: self.list(Self::assignment)?, predicate: self.after("WHERE", Self::expr)? })
    }

    fn assigned_column(&mut self) -> Parsed<String> {
        if self.qualifier()? == Some(Side::Source) {
            return Err(self.error("a column of the source cannot be assigned"));
        }
        self.name()
    }

    fn assignment(&mut self) -> Parsed<Assignment> {
        let column = self.assigned_column()?;
        self.expect(&Token::Eq)?;
        Ok(Assignment { column, value: self.expr()? })
    }

    fn merge(&mut self) -> Parsed<Operation> {
        self.expect_words("INTO")?;
        self.table_name()?;
        self.eat_words("AS");
        let target = if self.sees("USING") { self.table.clone().unwrap_or_default() } else { self.name()? };
        self.expect_words("USING")?;
        let source = self.bracketed(Self::values)?;
        self.eat_words("AS");
        self.aliases = Some((target, self.name()?));
        let source = source.named(self.column_list()?);
        self.expect_words("ON")?;
        let on = self.expr()?;
        let mut clauses = vec![self.clause()?];
        while self.sees("WHEN") {
            clauses.push(self.clause()?);
        }
        self.aliases = None;
        Ok(Operation::Merge { source, on, clauses })
    }

    fn clause(&mut self) -> Parsed<Clause> {
        self.expect_words("WHEN")?;
        let when = if self.eat_words("NOT MATCHED BY SOURCE") {
            When::NotMatchedBySource
        } else if self.eat_words("NOT MATCHED BY TARGET") || self.eat_words("NOT MATCHED") {
            When::NotMatched
        } else {
            self.expect_words("MATCHED")?;
            When::Matched
        };
        let condition = self.after("AND", Self::expr)?;
        self.expect_words("THEN")?;
        let then = if when == When::NotMatched {
            self.insertion()?
        } else if self.eat_words("DELETE") {
            Then::Delete
        } else {
            self.expect_words("UPDATE SET")?;
            let all = when == When::Matched && self.eat(&Token::Mul);
            if all { Then::SetAll } else { Then::Set(self.list(Self::assignment)?) }
        };
        Ok(Clause { when, condition, then })
    }

    fn insertion(&mut self) -> Parsed<Then> {
        self.expect_words("INSERT")?;
        if self.eat(&Token::Mul) {
            return Ok(Then::SetAll);
        }
        let columns = self.bracketed_list(Self::assigned_column)?;
        self.expect_words("VALUES")?;
        let position = self.position();
        let values = self.bracketed_list(Self::expr)?;
        if values.len() != columns.len() {
            let cause = format!("{} values for {} columns", values.len(), columns.len());
            return Err(SyntaxError { position, cause });
        }
        Ok(Then::Set(columns.into_iter().zip(values).map(|(column, value)| Assignment { column, value }).collect()))
    }

    fn optimize(&mut self) -> Parsed<Operation> {
        self.table_name()?;
        let predicate = self.after("WHERE", Self::expr)?;
        let z_order =
            self.after("ZORDER BY", |tokens| tokens.column_list()?.map_or_else(|| tokens.list(Self::name), Ok))?;
        Ok(Operation::Optimize { predicate, z_order: z_order.unwrap_or_default() })
    }

    fn vacuum(&mut self) -> Parsed<Operation> {
        self.table_name()?;
        let lite = !self.eat_words("FULL") && self.eat_words("LITE");
        let retain_hours = self.after("RETAIN", |tokens| {
            let hours = tokens.whole_number("a whole number of hours")?;
            tokens.expect_words("HOURS").map(|()| hours)
        })?;
        let unchecked = self.eat_words("UNCHECKED");
        Ok(Operation::Vacuum(Vacuum { lite, retain_hours, unchecked, dry_run: self.eat_words("DRY RUN") }))
    }

    /// What stands between `SELECT` and the end of the table's name.
    fn projection(&mut self) -> Parsed<Option<Vec<String>>> {
        let columns = if self.eat(&Token::Mul) { None } else { Some(self.list(Self::name)?) };
        self.expect_words("FROM")?;
        self.table_name()?;
        Ok(columns)
    }

    fn query(&mut self) -> Parsed<Query> {
        let columns = self.projection()?;
        let version = self.after("VERSION AS OF", |tokens| {
            if tokens.eat_words("STEP") {
                Ok(VersionRef::Step(tokens.name()?.to_lowercase()))
            } else {
                tokens.whole_number("a version number or STEP").map(VersionRef::Number)
            }
        })?;
        Ok(Query { columns, version, predicate: self.after("WHERE", Self::expr)? })
    }
}

impl Values {
    fn named(self, columns: Option<Vec<String>>) -> Self {
        Self { columns: columns.or(self.columns), rows: self.rows }
    }
}
