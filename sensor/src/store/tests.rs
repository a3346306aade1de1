use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;

use super::*;

const DAY: Duration = Duration::from_secs(86_400);

fn incident(id: &str, state: Standing) -> Incident {
    let step = Step {
        at: Moment::now(),
        action: "throttled".into(),
        method: Some("freezer".into()),
        reason: None,
    };
    Incident {
        id: id.into(),
        state,
        last_seen: Moment::now(),
        process: format!("boot/{id}"),
        user: Some("o'brien\"; DROP TABLE incidents".into()),
        origins: ["https://a.test".parse().unwrap()].into(),
        evidence: [("code_mixing".into(), 0.25)].into(),
        actions: vec![step],
        ..Incident::default()
    }
}

fn saved(folder: &TempDir, incidents: &[Incident]) -> Ledger {
    let mut ledger = Ledger::new(folder.path().into(), DAY);
    for incident in incidents {
        ledger.note(incident, vec![Burst::default()]);
    }
    ledger.save();
    ledger
}

fn listed(folder: &TempDir) -> Vec<Incident> {
    Store::read(folder.path(), Store::incidents).unwrap()
}

#[test]
fn an_incident_reads_back_whole_from_a_file_closed_to_others() {
    let (folder, mut incident) = (TempDir::new().unwrap(), incident("a", Standing::Mining));
    let mut ledger = saved(&folder, &[incident.clone()]);
    incident.state = Standing::Ended;
    ledger.note(&incident, Vec::new());
    ledger.save();
    assert_eq!(listed(&folder), [incident]);
    let windows = Store::read(folder.path(), |store| store.windows("a")).unwrap();
    assert_eq!(windows.unwrap().bursts, [Burst::default()]);
    let mode = fs::metadata(path(folder.path()))
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn the_next_sensor_learns_of_open_incidents_consents_and_actions() {
    let folder = TempDir::new().unwrap();
    let mut ledger = saved(
        &folder,
        &[
            incident("a", Standing::Mining),
            incident("b", Standing::Cleared),
        ],
    );
    let consent = |subject: &str, expires_at| Consent {
        uid: 7,
        subject: subject.into(),
        expires_at,
    };
    let lasting = consent("https://a.test", Moment::now().plus(DAY));
    ledger.note_consent(lasting.clone());
    ledger.note_consent(consent("https://b.test", Moment::now()));
    ledger.save();
    let memory = saved(&folder, &[]).take_memory().unwrap();
    assert_eq!(
        (memory.miners, memory.consents, memory.actions.len()),
        (vec!["boot/a".into()], vec![lasting], 2)
    );
    assert_eq!(listed(&folder)[0].state, Standing::Interrupted);
}

#[test]
fn old_incidents_go_and_leave_no_trace_of_their_site() {
    let (folder, mut old) = (TempDir::new().unwrap(), incident("old", Standing::Ended));
    old.origins = ["https://forgotten.test".parse().unwrap()].into();
    let has_trace = || {
        fs::read(path(folder.path()))
            .unwrap()
            .windows(9)
            .any(|it| it == b"forgotten")
    };
    let mut ledger = saved(&folder, &[old.clone()]);
    assert!(has_trace());
    old.last_seen = old.last_seen.minus(2 * DAY);
    ledger.note(&old, Vec::new());
    ledger.save();
    assert!(listed(&folder).is_empty() && !has_trace());
}

#[test]
fn the_number_of_incidents_is_bounded() {
    let folder = TempDir::new().unwrap();
    let fill = |store: &Store| {
        (0..MAX_INCIDENTS)
            .try_for_each(|id| store.put_incident(&incident(&id.to_string(), Standing::Ended)))
    };
    Store::write(folder.path(), fill).unwrap();
    saved(&folder, &[incident("new", Standing::Mining)]);
    let all = listed(&folder);
    assert_eq!(
        (all.len() as u32, all.last().unwrap().id.as_str()),
        (MAX_INCIDENTS, "new")
    );
}

#[test]
fn a_damaged_store_is_left_alone_and_incidents_wait_for_a_new_one() {
    let folder = TempDir::new().unwrap();
    let (file, junk) = (
        path(folder.path()),
        b"not a database, but somebody's".repeat(99),
    );
    fs::write(&file, &junk).unwrap();
    let waiting = [incident("a", Standing::Mining)];
    let mut ledger = saved(&folder, &waiting);
    assert!(ledger.problem.as_ref().unwrap().contains("not a database"));
    assert_eq!(fs::read(&file).unwrap(), junk);
    fs::remove_file(&file).unwrap();
    ledger.save_now();
    assert_eq!((ledger.problem, listed(&folder)), (None, waiting.into()));
}

#[test]
fn a_store_from_a_later_release_is_refused_and_kept() {
    let folder = TempDir::new().unwrap();
    saved(&folder, &[incident("a", Standing::Mining)]);
    let file = path(folder.path());
    Connection::open(&file)
        .unwrap()
        .pragma_update(None, "user_version", 2)
        .unwrap();
    let before = fs::read(&file).unwrap();
    assert!(saved(&folder, &[]).problem.unwrap().contains("version 2"));
    assert_eq!(fs::read(&file).unwrap(), before);
}
