//! The grammar of types.

use super::lexer::Token;
use super::tokens::{Parsed, Tokens};
use crate::script::Length;
use crate::types::{DataType, Field, MAX_PRECISION};

/// Well within what the log reader takes.
const MAX_NESTING: usize = 16;

impl Tokens {
    pub(super) fn data_type(&mut self) -> Parsed<DataType> {
        self.type_within(MAX_NESTING)
    }

    /// `VARCHAR(n)` or `CHAR(n)`, if one comes next.
    pub(super) fn text_length(&mut self) -> Parsed<Option<Length>> {
        let is_fixed = self.eat_words("CHAR") || self.eat_words("CHARACTER");
        if !is_fixed && !self.eat_words("VARCHAR") {
            return Ok(None);
        }
        let most = if is_fixed {
            self.bracketed(|tokens| tokens.whole_number::<u16>("a length up to 65535"))?.into()
        } else {
            self.bracketed(|tokens| tokens.whole_number("a length"))?
        };
        Ok(Some(Length { most, is_fixed }))
    }

    fn type_within(&mut self, levels: usize) -> Parsed<DataType> {
        if self.text_length()?.is_some() {
            if levels < MAX_NESTING {
                self.session.note(
                    "inside a struct, an array or a map, VARCHAR and CHAR are STRING, with no limit and no padding",
                );
            }
            return Ok(DataType::String);
        }
        let data_type = match self.keyword_at(0).unwrap_or_default().to_ascii_uppercase().as_str() {
            "BOOLEAN" => DataType::Boolean,
            "TINYINT" | "BYTE" => DataType::Byte,
            "SMALLINT" | "SHORT" => DataType::Short,
            "INT" | "INTEGER" => DataType::Integer,
            "BIGINT" | "LONG" => DataType::Long,
            "FLOAT" | "REAL" => DataType::Float,
            "DOUBLE" => DataType::Double,
            "STRING" => DataType::String,
            "BINARY" => DataType::Binary,
            "DATE" => DataType::Date,
            "TIMESTAMP" | "TIMESTAMP_LTZ" => DataType::Timestamp,
            "TIMESTAMP_NTZ" => DataType::TimestampNtz,
            "VARIANT" => DataType::Variant,
            "VOID" => DataType::Void,
            "DECIMAL" | "DEC" | "NUMERIC" => return self.decimal_type(),
            "STRUCT" | "ARRAY" | "MAP" if levels == 0 => {
                return Err(self.error(format!("this type is more than {MAX_NESTING} levels deep")));
            }
            "STRUCT" | "ARRAY" | "MAP" => return self.nested_type(levels - 1),
            _ => return Err(self.expected("a type such as INT, STRING or DECIMAL(10, 2)")),
        };
        self.advance();
        Ok(data_type)
    }

    fn nested_type(&mut self, levels: usize) -> Parsed<DataType> {
        let (is_struct, is_array) = (self.sees("STRUCT"), self.sees("ARRAY"));
        self.advance();
        self.expect(&Token::Lt)?;
        let data_type = if is_struct {
            DataType::Struct(self.list(|tokens| {
                let name = tokens.name()?;
                tokens.eat(&Token::Colon);
                let field =
                    Field { name, data_type: tokens.type_within(levels)?, nullable: !tokens.eat_words("NOT NULL") };
                tokens.comment().map(|_| field)
            })?)
        } else if is_array {
            DataType::array(self.type_within(levels)?)
        } else {
            let key = self.type_within(levels)?;
            self.expect(&Token::Comma)?;
            DataType::map(key, self.type_within(levels)?)
        };
        self.expect(&Token::Gt)?;
        Ok(data_type)
    }

    fn decimal_type(&mut self) -> Parsed<DataType> {
        let mark = self.mark();
        self.advance();
        let sizes = match self.peek(0) {
            Token::LParen => self.bracketed_list(|tokens| tokens.whole_number("a number of digits up to 38"))?,
            _ => vec![10],
        };
        let (precision, scale) = (sizes[0], sizes.get(1).copied().unwrap_or(0));
        if sizes.len() > 2 || !(1..=MAX_PRECISION).contains(&precision) || scale > precision {
            let cause = "a DECIMAL has a precision from 1 to 38, and a scale that is no greater".to_owned();
            return Err(self.error_at(mark, cause));
        }
        Ok(DataType::Decimal { precision, scale })
    }
}
