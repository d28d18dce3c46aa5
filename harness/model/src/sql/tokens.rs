//! A cursor over SQL tokens, whose errors carry a line and a column.

use std::fmt;

use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

/// Counted from 1, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u64,
    pub column: u64,
}

impl From<Location> for Position {
    fn from(location: Location) -> Self {
        Self { line: location.line.max(1), column: location.column.max(1) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {}, column {}: {cause}", position.line, position.column)]
pub struct SyntaxError {
    pub position: Position,
    pub cause: String,
}

pub(super) type Parsed<T> = Result<T, SyntaxError>;

/// Spark's lexical rules. The grammar is ours: sqlparser's has no typed number literals, and none of our own steps.
#[derive(Debug)]
struct Lexicon;

impl sqlparser::dialect::Dialect for Lexicon {
    fn is_identifier_start(&self, letter: char) -> bool {
        letter.is_alphabetic() || letter == '_'
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        letter.is_alphanumeric() || letter == '_'
    }

    fn is_delimited_identifier_start(&self, letter: char) -> bool {
        letter == '`'
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        true
    }
}

pub(super) struct Tokens {
    tokens: Vec<TokenWithSpan>,
    next: usize,
    /// How deep the expression being read is nested.
    pub depth: usize,
    /// The name that the case gave its one table.
    pub table: Option<String>,
    /// The names of the target and the source, inside a MERGE.
    pub aliases: Option<(String, String)>,
}

impl Tokens {
    pub fn new(text: &str) -> Parsed<Self> {
        // Escapes are left in, because sqlparser does not know Spark's `\uXXXX`.
        let mut tokens = Tokenizer::new(&Lexicon, text)
            .with_unescape(false)
            .tokenize_with_location()
            .map_err(|error| SyntaxError { position: error.location.into(), cause: error.message })?;
        tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
        let end = tokens.last().map_or(Location::new(1, 1), |token| token.span.end);
        tokens.push(TokenWithSpan::at(Token::EOF, end, end));
        Ok(Self { tokens, next: 0, depth: 0, table: None, aliases: None })
    }

    pub fn peek(&self, ahead: usize) -> &Token {
        self.tokens.get(self.next + ahead).map_or(&Token::EOF, |token| &token.token)
    }

    pub fn advance(&mut self) {
        self.next = (self.next + 1).min(self.tokens.len() - 1);
    }

    pub fn at_end(&self) -> bool {
        *self.peek(0) == Token::EOF
    }

    pub fn position(&self) -> Position {
        self.tokens[self.next].span.start.into()
    }

    /// A word that touches the token before it, such as the `D` of `1.5D`.
    pub fn suffix(&mut self) -> Option<String> {
        let touches = self.tokens[self.next - 1].span.end == self.tokens[self.next].span.start;
        let suffix = self.keyword_at(0).filter(|_| touches)?.to_ascii_uppercase();
        self.advance();
        Some(suffix)
    }

    pub fn error(&self, cause: impl Into<String>) -> SyntaxError {
        SyntaxError { position: self.position(), cause: cause.into() }
    }

    pub fn expected(&self, what: impl fmt::Display) -> SyntaxError {
        self.error(match self.peek(0) {
            Token::EOF => format!("expected {what}, but the text ends"),
            found => format!("expected {what}, found `{:.40}`", found.to_string()),
        })
    }

    pub fn eat(&mut self, token: &Token) -> bool {
        let found = self.peek(0) == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, token: &Token) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// The `>` that ends a type. Two of them in a row are one token.
    pub fn close_angle(&mut self) -> Parsed<()> {
        if *self.peek(0) != Token::ShiftRight {
            return self.expect(&Token::Gt);
        }
        self.tokens[self.next].token = Token::Gt;
        Ok(())
    }

    pub fn keyword_at(&self, ahead: usize) -> Option<&str> {
        match self.peek(ahead) {
            Token::Word(word) if word.quote_style.is_none() => Some(&word.value),
            _ => None,
        }
    }

    /// Whether the keywords of `phrase` come next.
    pub fn sees(&self, phrase: &str) -> bool {
        let mut words = phrase.split(' ').enumerate();
        words.all(|(ahead, word)| self.keyword_at(ahead).is_some_and(|found| found.eq_ignore_ascii_case(word)))
    }

    pub fn eat_words(&mut self, phrase: &str) -> bool {
        let found = self.sees(phrase);
        if found {
            self.next += phrase.split(' ').count();
        }
        found
    }

    pub fn expect_words(&mut self, phrase: &str) -> Parsed<()> {
        phrase.split(' ').try_for_each(|word| if self.eat_words(word) { Ok(()) } else { Err(self.expected(word)) })
    }

    /// What `item` reads, if the keywords of `phrase` introduce it.
    pub fn after<T>(&mut self, phrase: &str, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat_words(phrase).then(|| item(self)).transpose()
    }

    pub fn name(&mut self) -> Parsed<String> {
        let name = match self.peek(0) {
            Token::Word(word) if word.quote_style.is_some() => word.value.replace("``", "`"),
            Token::Word(word) => word.value.clone(),
            _ => return Err(self.expected("a name")),
        };
        self.advance();
        Ok(name)
    }

    pub fn text(&mut self) -> Parsed<String> {
        let text = match self.peek(0) {
            Token::SingleQuotedString(raw) => unescape(raw, '\''),
            Token::DoubleQuotedString(raw) => unescape(raw, '"'),
            _ => return Err(self.expected("a quoted string")),
        };
        let text = text.ok_or_else(|| self.error("this string has a \\u escape that names no character"))?;
        self.advance();
        Ok(text)
    }

    pub fn whole_number<T: std::str::FromStr>(&mut self, what: &str) -> Parsed<T> {
        let number = match self.peek(0) {
            Token::Number(digits, _) => digits.parse().ok(),
            _ => None,
        };
        let number = number.ok_or_else(|| self.expected(what))?;
        self.advance();
        Ok(number)
    }

    pub fn integer(&mut self) -> Parsed<i64> {
        let (position, sign) = (self.position(), if self.eat(&Token::Minus) { -1 } else { 1 });
        let number = i128::from(self.whole_number::<u64>("a whole number")?) * sign;
        number.try_into().map_err(|_| SyntaxError { position, cause: format!("{number} does not fit a BIGINT") })
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(&Token::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(&Token::LParen)?;
        let result = inside(self)?;
        self.expect(&Token::RParen)?;
        Ok(result)
    }

    pub fn bracketed_list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.bracketed(|tokens| tokens.list(item))
    }
}

fn unescape(raw: &str, quote: char) -> Option<String> {
    let mut text = String::new();
    let mut letters = raw.chars();
    while let Some(letter) = letters.next() {
        text.push(match letter {
            '\\' => match letters.next()? {
                '0' => '\0',
                'b' => '\u{8}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => code_point(&mut letters, 4)?,
                'U' => code_point(&mut letters, 8)?,
                other => other,
            },
            doubled if doubled == quote => letters.next()?,
            other => other,
        });
    }
    Some(text)
}

fn code_point(letters: &mut std::str::Chars<'_>, digits: usize) -> Option<char> {
    char::from_u32((0..digits).try_fold(0u32, |code, _| Some(code << 4 | letters.next()?.to_digit(16)?))?)
}
