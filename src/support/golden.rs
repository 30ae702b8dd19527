//! The results that were recorded from Hadoop, for tests.

use serde_json::Value as Json;

pub(crate) fn recorded(name: &str) -> Vec<Json> {
    let path = format!("{}/tests/golden/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// A byte string is text, or `{"hex": …}` where it is not UTF-8.
pub(crate) fn bytes(json: &Json) -> Vec<u8> {
    json.as_str().map_or_else(|| hex::decode(json["hex"].as_str().unwrap()).unwrap(), Into::into)
}

pub(crate) fn text(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), Into::into)
}

pub(crate) fn items(json: &Json) -> &[Json] {
    json.as_array().unwrap()
}

pub(crate) fn entries(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

/// A new folder that holds the case's `files`. Hadoop would skip one whose name starts with a dot.
pub(crate) fn folder_with(files: &Json) -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("golden").tempdir().unwrap();
    for (name, content) in entries(files) {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes(content)).unwrap();
    }
    folder
}
