//! Multipart uploads in progress.

use std::collections::HashMap;

use bytes::Bytes;

use super::http::{Answer, Response, texts};

type Parts = HashMap<usize, Bytes>;

/// An upload's id is its place. One that was completed stays, since the reply may get lost.
#[derive(Default)]
pub(super) struct Uploads(Vec<Option<Parts>>);

impl Uploads {
    pub fn begin(&mut self) -> usize {
        self.0.push(Some(Parts::new()));
        self.0.len() - 1
    }

    pub fn add(&mut self, id: usize, part: usize, bytes: Bytes) -> Answer<()> {
        self.parts(id)?.insert(part, bytes);
        Ok(())
    }

    /// The parts that the body of a completion lists.
    pub fn joined(&mut self, id: usize, completion: &str) -> Answer<Bytes> {
        let parts = self.parts(id)?;
        let listed = texts(completion, "PartNumber").map(|number| parts.get(&number.parse().ok()?));
        let listed: Vec<&Bytes> = listed.collect::<Option<_>>().ok_or_else(|| Response::error(400, "InvalidPart"))?;
        Ok(listed.into_iter().flatten().copied().collect())
    }

    pub fn abort(&mut self, id: usize) {
        self.0.get_mut(id).map(Option::take);
    }

    fn parts(&mut self, id: usize) -> Answer<&mut Parts> {
        self.0.get_mut(id).and_then(Option::as_mut).ok_or_else(|| Response::error(404, "NoSuchUpload"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_upload_is_the_parts_that_are_listed_until_it_is_aborted() {
        let mut uploads = Uploads::default();
        let (id, other) = (uploads.begin(), uploads.begin());
        for (id, part, bytes) in [(id, 3, "c"), (id, 2, "b"), (id, 1, "a"), (other, 1, "x")] {
            uploads.add(id, part, bytes.into()).unwrap();
        }
        let completion = "<Part><PartNumber>1</PartNumber></Part><Part><PartNumber>3</PartNumber></Part>";
        assert_eq!(uploads.joined(id, completion).unwrap(), "ac");
        assert_eq!(uploads.joined(other, completion).unwrap_err().status, 400);
        uploads.abort(id);
        assert_eq!(uploads.joined(id, completion).unwrap_err().status, 404);
    }
}
