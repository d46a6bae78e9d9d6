use std::fs;
use std::process::Command;

use egui::{Key, Modifiers, Theme};

use crate::driver::{Driver, assert_part};

/// Runs its last argument as the host's shell would, unless the network is down.
const SSH: &str = r#"
cd "$(dirname "$0")" || exit
if [ -e down ]; then echo 'ssh: connect to host cluster port 22: Network is unreachable' >&2; exit 255; fi
echo $$ > pid
for line; do :; done
WEFT_CACHE_DIR=$PWD/remote-cache exec sh -c "exec $line"
"#;

/// A window on `matmul`, zoomed in, and the trace's name in the recent list.
fn connected() -> (Driver, String) {
    let mut driver = Driver::new(Theme::Light);
    let folder = driver.folder.path().to_owned();
    for name in ["matmul.prv.gz", "matmul.pcf"] {
        fs::copy(format!("{}/assets/samples/{name}", env!("CARGO_MANIFEST_DIR")), folder.join(name)).unwrap();
    }
    fs::write(folder.join("ssh"), SSH).unwrap();
    let settings = format!("[cluster]\nssh = 'sh {}/ssh'\nweft = '{}'", folder.display(), env!("CARGO_BIN_EXE_weft"));
    fs::write(folder.join("remote.toml"), settings).unwrap();
    driver.press(Modifiers::COMMAND, Key::O);
    driver.type_and_enter("cluster:matmul.prv.gz");
    zoom_in(&mut driver);
    (driver, format!("cluster:{}/matmul.prv.gz", folder.canonicalize().unwrap().display()))
}

fn zoom_in(driver: &mut Driver) {
    let before = driver.time("MPI calls");
    driver.drag(driver.point("MPI calls", 0.2, 0.5), driver.point("MPI calls", 0.8, 0.5), Modifiers::NONE);
    assert_part(driver.time("MPI calls"), before, [0.2, 0.8]);
}

#[test]
fn a_lost_connection_keeps_the_picture_and_reconnecting_keeps_views_and_zoom() {
    let (mut driver, _) = connected();
    driver.search("Efficiency");
    driver.search("MPI profile");
    let (folder, shares) = (driver.folder.path().to_owned(), driver.texts("%"));
    fs::write(folder.join("down"), "").unwrap();
    assert!(Command::new("sh").args(["-c", "kill $(cat pid)"]).current_dir(&folder).status().unwrap().success());
    driver.wait_until(|driver| driver.shows("The connection is lost"));

    zoom_in(&mut driver);
    let zoom = driver.time("MPI calls");
    assert!(!shares.is_empty() && driver.texts("%") == shares && driver.shows("MPI_Recv"));
    assert!(!driver.shows("the connection to cluster"), "a view shows an error instead of its picture");
    driver.click("Reconnect");
    assert!(driver.shows("Network is unreachable"));
    driver.click("Close");
    assert_eq!(driver.texts("%"), shares);

    fs::remove_file(folder.join("down")).unwrap();
    driver.click("Reconnect");
    assert!(!driver.shows("The connection is lost") && driver.texts("%") != shares);
    assert_eq!([driver.time("MPI calls"), driver.time("Efficiency")], [zoom; 2]);
}

#[test]
fn a_remote_trace_comes_back_from_a_workspace_and_from_the_recent_list() {
    let (mut driver, name) = connected();
    let (zoom, file) = (driver.time("MPI calls"), driver.folder.path().join("talk.weftspace"));
    driver.search("Save workspace as");
    driver.press(Modifiers::COMMAND, Key::A);
    driver.type_and_enter(&file.display().to_string());
    assert!(fs::read_to_string(&file).unwrap().contains(&format!("\"{name}\"")));
    driver.press(Modifiers::COMMAND, Key::W);
    driver.open(&file);
    driver.click("Connect");
    assert_eq!(driver.time("MPI calls"), zoom);
    driver.press(Modifiers::COMMAND, Key::W);
    driver.click(&name);
    assert_eq!(driver.time("MPI calls").start, 0);
}

#[test]
fn the_visible_part_is_saved_on_the_host_beside_its_trace() {
    let (mut driver, _) = connected();
    driver.search("Save visible part");
    driver.press(Modifiers::NONE, Key::Enter);
    assert!(driver.folder.path().join("matmul_part.prv").exists());
}

#[test]
fn the_notes_on_a_remote_trace_are_kept_here() {
    let (mut driver, name) = connected();
    driver.press(Modifiers::COMMAND, Key::B);
    driver.type_and_enter("far away");
    driver.press(Modifiers::COMMAND, Key::W);
    driver.click(&name);
    assert_eq!(driver.texts("Name of the bookmark"), ["far away"]);
}
