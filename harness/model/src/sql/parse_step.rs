//! The grammar of a script, and of its plainer statements.

use super::lexer::Token;
use super::tokens::{Parsed, Statement, Steps, Tokens};
use crate::expr::{Column, Expr};
use crate::operation::{Action, Actor, Operation, Query, Reorganization, Staging, Step};
use crate::script::{Answer, TableId};
use crate::table::repeated;

/// Statements of Spark's that stay outside, each with the nearest thing that works.
const OUTSIDE: [(&str, &str); 8] = [
    ("GENERATE", "leave it out, since a manifest changes no row"),
    ("COPY INTO", "INSERT the rows"),
    ("LOAD DATA", "INSERT the rows"),
    ("FSCK", "leave it out, since a script loses no file"),
    ("MSCK", "leave it out, since a Delta table knows its partitions"),
    ("DECLARE", "write the value where it is used"),
    ("GRANT", "leave it out"),
    ("CREATE FUNCTION", "write its expression where it is called"),
];

impl Tokens {
    pub(super) fn statements(&mut self) -> Parsed<()> {
        while !self.at_end() {
            // A printed finding marks its failing step with `>`, and must paste back as it is.
            if !self.eat(&Token::SemiColon) && !self.eat(&Token::Gt) {
                (self.session.position, self.statement) = (self.begin_statement(), Statement::default());
                self.one_statement()?;
                self.session.settings.seconds += 1;
            }
        }
        Ok(())
    }

    fn one_statement(&mut self) -> Parsed<()> {
        let label = self.eat(&Token::LBracket).then(|| self.name_before(&Token::RBracket)).transpose()?;
        let name = (*self.peek(1) == Token::Colon).then(|| self.name_before(&Token::Colon)).transpose()?;
        let actor = match name {
            None => Actor::Fresh,
            Some(name) if name == Actor::CO_WRITER => Actor::CoWriter,
            Some(name) if self.is_in_race => Actor::Racer(name),
            Some(name) => {
                self.statement.table = self.clones.get(&name).copied();
                if self.statement.table.is_some() { Actor::Fresh } else { Actor::Writer(name) }
            }
        };
        let steps = self.action()?;
        let is_dml = matches!(steps, Steps::One(Action::Write(Operation::Delete { .. } | Operation::Update { .. })));
        if is_dml && self.session.settings.has_transaction() {
            return Err(self
                .session
                .error("only INSERT and MERGE take write.txnAppId here: RESET it and write.txnVersion first"));
        }
        let form = self.form()?;
        if !self.at_end() {
            self.expect(&Token::SemiColon)?;
        }
        let shifted = self.statement.table.filter(|_| matches!(&steps, Steps::Commit(all) if all.len() != 1));
        let shifted = shifted.map(|table| self.session.next_number(table).map(|first| (table, first))).transpose()?;
        let steps = self.on_their_tables(steps)?;
        if steps.len() != 1 && !form.is_plain() {
            return Err(self.session.error("this statement is not one step, so it takes no form"));
        }
        if steps.len() != 1 && (matches!(actor, Actor::Racer(_)) || (label.is_some() && steps.is_empty())) {
            return Err(self.session.error("this statement is not one step, so it takes no such label or actor"));
        }
        let count = steps.len();
        for (place, (table, action)) in steps.into_iter().enumerate() {
            let is_main = table.is_none_or(|table| self.session.id(table).is_none());
            if !is_main && (self.is_in_race || matches!(actor, Actor::Writer(_))) {
                return Err(self.session.error("writers and races work only on the first table of a case"));
            }
            self.statement.table = table;
            let label = label.clone().filter(|_| place + 1 == count);
            self.session.push(table, Step { label, actor: actor.clone(), form: form.clone(), ..Step::from(action) })?;
        }
        shifted.map_or(Ok(()), |(table, first)| self.session.shift_versions(table, first, count))
    }

    fn on_their_tables(&mut self, steps: Steps) -> Parsed<Vec<(Option<TableId>, Action)>> {
        let table = self.statement.table;
        let is_parquet = table.is_some_and(|table| self.session[table].parquet.is_some());
        Ok(match steps {
            Steps::One(_) | Steps::Commit(_) if is_parquet => {
                return Err(self
                    .session
                    .error("a Parquet table takes only INSERT INTO and queries: CONVERT TO DELTA first"));
            }
            Steps::One(action) => {
                if !self.statement.reads.is_empty() {
                    self.session.note("the model works out the query, and the engine is given its rows");
                }
                vec![(table, action)]
            }
            Steps::Commit(operations) => {
                if operations.len() > 1 {
                    let names = operations.iter().map(Operation::name).collect::<Vec<_>>().join(", ");
                    self.session.note(format!(
                        "the engine does this in several commits ({names}), and later version numbers allow for that"
                    ));
                }
                operations.into_iter().map(|operation| (table, Action::Write(operation))).collect()
            }
            Steps::Several(steps) => steps.into_iter().map(|(table, action)| (Some(table), action)).collect(),
        })
    }

    fn action(&mut self) -> Parsed<Steps> {
        self.refuse(&OUTSIDE)?;
        let start = self.mark();
        if self.sees("WITH") {
            self.common_tables()?;
            if !self.sees("INSERT") && !self.sees("MERGE") && !self.sees("UPDATE") && !self.sees("DELETE") {
                self.rewind(start);
            }
        }
        if self.sees_query(0) {
            return self.read();
        }
        let word = self.keyword_at(0).unwrap_or_default().to_ascii_uppercase();
        let rest: fn(&mut Self) -> Parsed<Steps> = match word.as_str() {
            "CREATE" => Self::create,
            "REPLACE" => Self::replace,
            "INSERT" => Self::insert,
            "DELETE" => Self::delete,
            "TRUNCATE" => Self::truncate,
            "UPDATE" => Self::update,
            "MERGE" => Self::merge,
            "OPTIMIZE" => Self::optimize,
            "REORG" => Self::reorg,
            "VACUUM" => Self::vacuum,
            "ALTER" => Self::alter,
            "COMMENT" => Self::comment_on,
            "RESTORE" => Self::restore,
            "CONVERT" => Self::convert,
            "DROP" => Self::drop_object,
            "USE" => Self::use_database,
            "SET" => Self::set,
            "RESET" => Self::reset,
            "DESCRIBE" | "DESC" => Self::describe,
            "SHOW" => Self::show,
            "REFRESH" | "ANALYZE" | "EXPLAIN" | "CACHE" | "UNCACHE" | "CLEAR" => Self::passed_over,
            _ => return self.own_action().map(Steps::One),
        };
        self.advance();
        rest(self)
    }

    /// The steps that have no word in Spark's SQL.
    fn own_action(&mut self) -> Parsed<Action> {
        let deep = self.eat_words("DEEP CLONE");
        Ok(if deep || self.eat_words("SHALLOW CLONE") {
            let original = self.table_name()?;
            self.expect_words("AS")?;
            let name = self.name()?.to_lowercase();
            let clone = self.clones.get(&name).copied().unwrap_or_else(|| self.session.add_table(&name));
            self.session.names.entry(self.path_of(vec![name.clone()]).key).or_insert(clone);
            self.clone_action(original, clone, name, deep)
        } else if self.eat_words("CHECKPOINT") {
            self.table_name().map(|_| Action::Write(Operation::Checkpoint))?
        } else if self.eat_words("CLEAN LOG") {
            self.table_name().map(|_| Action::Write(Operation::CleanLog))?
        } else if self.eat_words("OPEN") {
            Action::Open(self.name()?.to_lowercase())
        } else if self.eat_words("STREAM") {
            self.table_name()?;
            self.expect_words("TO")?;
            Action::Stream(self.name()?.to_lowercase())
        } else if self.eat_words("ADVANCE CLOCK") {
            self.advance_clock()?
        } else if self.eat_words("BEGIN RACE") {
            self.is_in_race = true;
            Action::BeginRace
        } else if self.eat_words("END RACE") {
            self.is_in_race = false;
            Action::EndRace(self.schedule()?)
        } else if self.eat_words("REQUIRE UNKNOWN FEATURE") {
            Action::Stage(Staging::RequireUnknownFeature)
        } else if self.eat_words("POINT TO LOST CHECKPOINT") {
            Action::Stage(Staging::PointToLostCheckpoint)
        } else {
            return Err(self.expected("a statement, such as CREATE, INSERT, DELETE, UPDATE, MERGE, ALTER or SELECT"));
        })
    }

    pub(super) fn name_before(&mut self, mark: &Token) -> Parsed<String> {
        let name = self.name()?.to_lowercase();
        self.expect(mark)?;
        Ok(name)
    }

    pub(super) fn column_list(&mut self) -> Parsed<Option<Vec<String>>> {
        (*self.peek(0) == Token::LParen && !self.sees_query(0)).then(|| self.bracketed_list(Self::name)).transpose()
    }

    fn delete(&mut self) -> Parsed<Steps> {
        self.expect_words("FROM")?;
        self.aliased_table()?;
        Ok(Operation::Delete { predicate: self.after("WHERE", Self::expr)? }.into())
    }

    fn truncate(&mut self) -> Parsed<Steps> {
        self.expect_words("TABLE")?;
        self.table_name()?;
        self.refuse(&[("PARTITION", "use DELETE with a WHERE, as Delta asks too")])?;
        self.session.note("the engine is given a DELETE of all rows");
        Ok(Operation::Delete { predicate: None }.into())
    }

    fn update(&mut self) -> Parsed<Steps> {
        let table = self.aliased_table()?;
        self.expect_words("SET")?;
        Ok(Operation::Update { assignments: self.assignments(table)?, predicate: self.after("WHERE", Self::expr)? }
            .into())
    }

    fn optimize(&mut self) -> Parsed<Steps> {
        self.table_name()?;
        if self.eat_words("FULL") {
            return Ok(Operation::Reorganize(Reorganization::Recluster).into());
        }
        let predicate = self.after("WHERE", Self::expr)?;
        let z_order = self.after("ZORDER BY", Self::names)?;
        Ok(Operation::Optimize { predicate, z_order: z_order.unwrap_or_default() }.into())
    }

    fn reorg(&mut self) -> Parsed<Steps> {
        self.expect_words("TABLE")?;
        self.table_name()?;
        let predicate = self.after("WHERE", Self::expr)?;
        self.expect_words("APPLY")?;
        self.expect(&Token::LParen)?;
        self.refuse(&[("UPGRADE UNIFORM", "REORG takes only APPLY (PURGE) here")])?;
        self.expect_words("PURGE")?;
        self.expect(&Token::RParen)?;
        Ok(Operation::Reorganize(Reorganization::Purge(predicate)).into())
    }

    /// Names, with or without brackets.
    pub(super) fn names(&mut self) -> Parsed<Vec<String>> {
        self.column_list()?.map_or_else(|| self.list(Self::name), Ok)
    }

    /// A query on its own. Unless an engine can be asked it, the engine reads its tables and the model does the rest.
    fn read(&mut self) -> Parsed<Steps> {
        let clone = self.statement.table;
        if let Some(action) =
            self.attempt(|tokens| tokens.plain_read().map(|read| read.filter(|_| tokens.ends_statement())))
        {
            return Ok(Steps::One(action));
        }
        self.statement = Statement { table: clone, ..Statement::default() };
        if clone.is_some() {
            return Err(self.error("name the clone in FROM, in the place of the name before the colon"));
        }
        let start = self.mark();
        match self.query() {
            Ok(frame) => {
                self.session.script.answers.push(Answer { position: self.session.position, rows: frame.into_batch() });
                self.session.note("the engine only reads the tables of this query, and the model works out the rest");
            }
            Err(error) if self.statement.is_beyond => {
                self.session
                    .note(format!("the engine only reads tables of this query, which has no answer: {}", error.cause));
                self.rewind(start);
                self.skip_statement();
                self.depth = 0;
            }
            Err(error) => return Err(error),
        }
        self.statement.reads.dedup();
        Ok(Steps::Several(std::mem::take(&mut self.statement.reads)))
    }

    /// Columns of one table with a filter, or its whole change feed.
    fn plain_read(&mut self) -> Parsed<Option<Action>> {
        self.expect_words("SELECT")?;
        let Some(columns) = self.projection()? else { return Ok(None) };
        if *self.peek(1) == Token::LParen {
            let (table, range) = self.change_range()?;
            self.statement.table.get_or_insert(table);
            return Ok(columns.is_none().then_some(Action::Changes(range)));
        }
        let table = self.table_name()?;
        let query = Query { columns, version: self.as_of(table)?, predicate: self.after("WHERE", Self::expr)? };
        Ok(self.session[table].parquet.is_none().then_some(Action::Select(query)))
    }

    /// What stands between SELECT and the table's name, if it is `*` or some columns.
    pub(super) fn projection(&mut self) -> Parsed<Option<Option<Vec<String>>>> {
        let name = |expr: Expr| if let Expr::Column(Column { name, .. }) = expr { Some(name) } else { None };
        let columns = if self.eat(&Token::Mul) {
            Some(None)
        } else {
            let names = self.list(Self::expr)?.into_iter().map(name).collect::<Option<Vec<_>>>();
            names.filter(|names| !self.session.is_typed() || repeated(names).is_none()).map(Some)
        };
        self.expect_words("FROM").map(|()| columns)
    }
}
