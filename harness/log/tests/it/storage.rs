//! The same table from a folder, a `file` URL and an S3 server on the loopback interface.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use deltacheck_log::{Error, MemoryStorage, ObjectStorage, Storage, Table, check, open_storage};
use tempfile::TempDir;

use crate::tables::*;

fn assert_reads(storage: Arc<dyn Storage>) {
    assert_eq!(Table::open(storage.clone()).unwrap().latest().unwrap().rows().unwrap(), ints(&[2, 3]));
    let report = check(storage).unwrap();
    assert_eq!((report.breaches.len(), report.not_checked.len(), report.versions_checked), (0, 0, 4));
}

#[test]
fn a_folder_opens_by_path_and_by_url() {
    let (files, temporary) = (lived_in(&[], &[]).storage(), TempDir::new().unwrap());
    let folder = temporary.path().join("a %41 table");
    fs::create_dir_all(folder.join("_delta_log")).unwrap();
    files.paths().iter().for_each(|path| fs::write(folder.join(path), files.get(path).unwrap()).unwrap());
    assert_reads(open_storage(folder.to_str().unwrap()).unwrap());
    assert_reads(open_storage(url::Url::from_file_path(&folder).unwrap().as_str()).unwrap());
    for no_table in [temporary.path().to_owned(), folder.join("absent"), folder.join("a.parquet")] {
        assert!(matches!(check(open_storage(no_table.to_str().unwrap()).unwrap()), Err(Error::NoTable { .. })));
    }
}

/// Answers one request for the table `s3://bucket/t`, with a status, extra headers and a body.
fn answer(files: &MemoryStorage, request: &[String]) -> (u16, String, Vec<u8>) {
    let target = request[0].split(' ').nth(1).unwrap();
    if target.contains("list-type=2") {
        let entry = |file: &deltacheck_log::FileInfo| {
            let time = "<LastModified>2024-01-01T00:00:00Z</LastModified>";
            format!("<Contents><Key>t/_delta_log/{}</Key><Size>{}</Size>{time}</Contents>", file.name, file.size)
        };
        let entries: String = files.list("_delta_log").unwrap().iter().map(entry).collect();
        return (200, String::new(), format!("<ListBucketResult>{entries}</ListBucketResult>").into());
    }
    let Some(bytes) = files.get(target.strip_prefix("/bucket/t/").unwrap()) else {
        return (404, String::new(), Vec::new());
    };
    let headers = "etag: \"1\"\r\nlast-modified: Mon, 01 Jan 2024 00:00:00 GMT\r\n".to_owned();
    match request.iter().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-')) {
        Some((first, last)) => {
            let part = bytes[first.parse().unwrap()..=last.parse().unwrap()].to_vec();
            (206, format!("{headers}content-range: bytes {first}-{last}/{}\r\n", bytes.len()), part)
        }
        None => (200, headers, bytes.to_vec()),
    }
}

#[test]
fn a_table_on_s3_is_read_and_never_written() {
    let (files, listener) = (lived_in(&[], &[]).storage(), TcpListener::bind("127.0.0.1:0").unwrap());
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let request: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            let is_get = request[0].starts_with("GET ");
            assert!(is_get || request[0].starts_with("HEAD "), "{request:?}");
            let (status, headers, body) = answer(&files, &request);
            write!(
                stream,
                "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(if is_get { &body } else { &[] }).unwrap();
        }
    });
    let settings = [
        ("AWS_ENDPOINT_URL", endpoint.as_str()),
        ("AWS_ALLOW_HTTP", "true"),
        ("AWS_ACCESS_KEY_ID", "test"),
        ("AWS_SECRET_ACCESS_KEY", "test"),
        // Keeps a proxy in the environment out of it.
        ("AWS_PROXY_URL", endpoint.as_str()),
        ("AWS_PROXY_EXCLUDES", "127.0.0.1"),
    ];
    assert_reads(Arc::new(
        ObjectStorage::new("s3://bucket/t", settings.map(|(name, value)| (name.into(), value.into()))).unwrap(),
    ));
}

#[test]
fn no_client_is_made_without_credentials() {
    for url in ["s3://bucket/t", "az://container/t", "gs://bucket/t"] {
        let error = ObjectStorage::new(url, []).err().unwrap();
        assert!(error.to_string().starts_with("no credentials"), "{error}");
    }
    assert!(ObjectStorage::new("ftp://host/t", []).err().unwrap().to_string().contains("`ftp`"));
}

#[test]
fn a_scratch_prefix_is_never_put_in_a_query() {
    for url in ["s3://bucket/data?x", "s3://bucket/data#x"] {
        let error = deltacheck_log::scratch::ScratchPrefix::below(url).err().unwrap();
        assert!(error.to_string().contains("no query"), "{error}");
    }
}
