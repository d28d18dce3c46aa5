//! Thrift's compact encoding as a tree. It knows no schema, so it can hold what Parquet's own types cannot.

/// The codes of the types, as they are written. A field has its boolean in its code.
pub const TRUE: u8 = 1;
pub const FALSE: u8 = 2;
pub const BYTE: u8 = 3;
pub const I32: u8 = 5;
pub const I64: u8 = 6;
const BYTES: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;
const MAX_DEPTH: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A boolean, a byte or an integer, with the code of its type.
    Number(u8, i64),
    /// A double or a UUID, with the code of its type.
    Fixed(u8, Vec<u8>),
    Bytes(Vec<u8>),
    /// With the code of its items.
    List(u8, Vec<Value>),
    Struct(Vec<(i16, Value)>),
}

impl Value {
    /// Takes a struct off the start of `bytes`.
    pub fn take_struct(bytes: &mut &[u8]) -> Option<Self> {
        take(bytes, STRUCT, 0)
    }

    pub fn field(&mut self, id: i16) -> Option<&mut Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter_mut().find(|(own, _)| *own == id).map(|(_, value)| value)
    }

    pub fn number(&mut self, id: i16) -> Option<&mut i64> {
        if let Self::Number(_, number) = self.field(id)? { Some(number) } else { None }
    }

    pub fn items(&mut self, id: i16) -> &mut [Self] {
        if let Some(Self::List(_, items)) = self.field(id) { items } else { &mut [] }
    }

    pub fn code(&self) -> u8 {
        match self {
            Self::Number(code, _) | Self::Fixed(code, _) => *code,
            Self::Bytes(_) => BYTES,
            Self::List(..) => LIST,
            Self::Struct(_) => STRUCT,
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Number(TRUE..=BYTE, number) => out.push(*number as u8),
            Self::Number(_, number) => write_varint(((number << 1) ^ (number >> 63)) as u64, out),
            Self::Fixed(_, bytes) => out.extend(bytes),
            Self::Bytes(bytes) => {
                write_varint(bytes.len() as u64, out);
                out.extend(bytes);
            }
            Self::List(code, items) => {
                out.push((items.len().min(15) as u8) << 4 | code);
                if items.len() >= 15 {
                    write_varint(items.len() as u64, out);
                }
                items.iter().for_each(|item| item.write(out));
            }
            Self::Struct(fields) => {
                let mut last = 0;
                for (id, value) in fields {
                    let step = u8::try_from(i32::from(*id) - last).ok().filter(|step| (1..16).contains(step));
                    out.push(step.unwrap_or(0) << 4 | value.code());
                    if step.is_none() {
                        Self::Number(I32, (*id).into()).write(out);
                    }
                    if value.code() > FALSE {
                        value.write(out);
                    }
                    last = (*id).into();
                }
                out.push(0);
            }
        }
    }
}

fn write_varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().take(10).position(|byte| *byte < 0x80)?;
    Some(bytes.split_off(..=last)?.iter().rfold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}

fn take_signed(bytes: &mut &[u8]) -> Option<i64> {
    take_varint(bytes).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}

/// Every value takes a byte at least, so a count that lies ends the reading soon.
fn take(bytes: &mut &[u8], code: u8, depth: usize) -> Option<Value> {
    Some(match code {
        _ if depth > MAX_DEPTH => return None,
        TRUE..=BYTE => Value::Number(code, (*bytes.split_off_first()?).into()),
        4..=I64 => Value::Number(code, take_signed(bytes)?),
        7 | 13 => Value::Fixed(code, bytes.split_off(..if code == 7 { 8 } else { 16 })?.to_vec()),
        BYTES => {
            let length = take_varint(bytes)?.try_into().ok()?;
            Value::Bytes(bytes.split_off(..length)?.to_vec())
        }
        LIST => {
            let header = *bytes.split_off_first()?;
            let count = if header >> 4 == 15 { take_varint(bytes)? } else { (header >> 4).into() };
            Value::List(header & 15, (0..count).map(|_| take(bytes, header & 15, depth + 1)).collect::<Option<_>>()?)
        }
        STRUCT => {
            let (mut fields, mut id) = (Vec::new(), 0i16);
            loop {
                let header = *bytes.split_off_first()?;
                id = match header {
                    0 => break Value::Struct(fields),
                    1..16 => take_signed(bytes)?.try_into().ok()?,
                    _ => id.checked_add((header >> 4).into())?,
                };
                let code = header & 15;
                let is_flag = code == TRUE || code == FALSE;
                fields
                    .push((id, if is_flag { Value::Number(code, code.into()) } else { take(bytes, code, depth + 1)? }));
            }
        }
        _ => return None,
    })
}
