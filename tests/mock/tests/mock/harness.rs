//! The mock is only worth something if it catches what would abort a real slurmctld.

use tailor_mock::{Fault, Slurmctld, compile};

use crate::PLAIN_JOB;

#[test]
fn the_mock_catches_each_misuse_of_the_allocator() {
    let folder = tempfile::tempdir().unwrap();
    let faulty_plugin = compile("faulty", folder.path(), &[]);
    for (misuse, expected) in [
        ("none", &[][..]),
        ("wrong-allocator", &[Fault::WrongAllocator]),
        ("leak", &[Fault::Leak(16)]),
        ("double-free", &[Fault::DoubleFree]),
    ] {
        let mut slurmctld = Slurmctld::stopped();
        slurmctld.start_library(&faulty_plugin);
        slurmctld.submit(slurmctld.job(PLAIN_JOB).set_text("name", misuse));
        assert_eq!(slurmctld.finish(), expected, "{misuse}");
    }
}
