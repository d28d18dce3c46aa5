//! Fetches jars and archives through `mvn`, which follows the user's mirrors and proxies, and verifies checksums.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::Command;

use sha2::{Digest, Sha256};

use super::error::{SetupError, failed_at};
use super::manifest::Archive;
use super::tools::run;

/// The folder of an engine's home that holds what is kept of its archive.
pub(super) const UNPACKED: &str = "unpacked";
const PLUGIN: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
const NO_DEPENDENCIES: &str =
    "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";

fn maven(goal: &str, options: &[&str], folder: &Path) -> Result<(), SetupError> {
    let mut command = Command::new("mvn");
    command.args(["--batch-mode", "--quiet", "--strict-checksums"]).args(options).arg(format!("{PLUGIN}:{goal}"));
    run(command.current_dir(folder), "Maven")
}

/// Those of `alone` come without their dependencies.
pub(super) fn fetch_jars(
    coordinates: &[String],
    alone: &[String],
    home: &Path,
    progress: &dyn Fn(&str),
) -> Result<(), SetupError> {
    let dependency = |coordinate: &String| match coordinate.split(':').collect::<Vec<_>>()[..] {
        [group, artifact, version] if !coordinate.contains(['<', '&']) => Ok(format!(
            "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>\
             <version>{version}</version>{}</dependency>\n",
            if alone.contains(coordinate) { NO_DEPENDENCIES } else { "" }
        )),
        _ => Err(SetupError::Wrong(format!("`{coordinate}` is not GROUP:ARTIFACT:VERSION"))),
    };
    let all = [coordinates, alone].concat();
    let project = format!(
        "<project><modelVersion>4.0.0</modelVersion>\n\
         <groupId>deltacheck</groupId><artifactId>engine</artifactId><version>0</version>\n\
         <dependencies>\n{}</dependencies></project>\n",
        all.iter().map(dependency).collect::<Result<String, _>>()?
    );
    let (pom, jars, fetched) = (home.join("pom.xml"), home.join("jars"), home.join("jars.new"));
    if jars.is_dir() && fs::read_to_string(&pom).is_ok_and(|old| old == project) {
        return Ok(());
    }
    progress(&format!("fetching {} with Maven", all.join(", ")));
    drop(fs::remove_dir_all(&fetched));
    fs::write(&pom, project).map_err(failed_at(&pom))?;
    let options = ["-DincludeScope=runtime", "-DoutputDirectory=jars.new"];
    maven("copy-dependencies", &options, home).inspect_err(|_| drop(fs::remove_file(&pom)))?;
    drop(fs::remove_dir_all(&jars));
    fs::rename(&fetched, &jars).map_err(failed_at(&jars))
}

pub(super) fn fetch_archive(
    archive: &Archive,
    version: &str,
    home: &Path,
    progress: &dyn Fn(&str),
) -> Result<(), SetupError> {
    let unpacked = home.join(UNPACKED);
    if archive.is_in(&unpacked) {
        return Ok(());
    }
    let coordinate = format!("{}:{version}:tar.gz", archive.maven);
    progress(&format!("fetching {coordinate} with Maven"));
    let work = tempfile::TempDir::with_prefix_in("archive-", home).map_err(failed_at(home))?;
    let (work, artifact) = (work.path(), format!("-Dartifact={coordinate}"));
    maven("copy", &[&artifact, "-DoutputDirectory=.", "-Dmdep.stripVersion=true"], work)?;
    let file = work.join(format!("{}.tar.gz", archive.maven.rsplit(':').next().unwrap_or_default()));
    // Maven does not look again at a file that it has fetched before.
    if let Some(expected) = archive.sha256.get(version) {
        let got = sha256(&file).map_err(failed_at(&file))?;
        if got != *expected {
            return Err(SetupError::Failed(format!(
                "{coordinate} has the SHA-256 {got}, and should have {expected}; \
                 delete it from Maven's local repository, and install again"
            )));
        }
    }

    progress("unpacking it");
    // All of it, since a file that is kept may be a hard link to one that is not.
    run(Command::new("tar").args(["--strip-components=1", "-xzf"]).arg(&file).current_dir(work), "tar")?;
    let kept = work.join(UNPACKED);
    for part in &archive.keep {
        let (from, to) = (work.join(part), kept.join(part));
        to.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::rename(&from, to))
            .map_err(failed_at(&from))?;
    }
    drop(fs::remove_dir_all(&unpacked));
    fs::rename(&kept, &unpacked).map_err(failed_at(&unpacked))
}

fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut digest, mut part) = (File::open(path)?, Sha256::new(), vec![0; 1 << 20]);
    while let length @ 1.. = file.read(&mut part)? {
        digest.update(&part[..length]);
    }
    Ok(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
