//! A job as Slurm spells it, and the translation to and from typed options.

mod fields;
mod read;
mod release;
mod update;
mod write;

pub use fields::{Client, JobFields, Sharing};
pub(crate) use read::{Unreadable, check_name, read};
pub use release::Release;
pub(crate) use update::by_subject;
pub use write::Rewrite;

use crate::request::Per;
use crate::vocabulary::Name;

/// Declares which field holds which option, for reading and for writing.
macro_rules! accessors {
    ($get:ident, $get_mut:ident, $key:ty { $($variant:path => $field:ident,)* }) => {
        impl JobFields {
            pub(crate) fn $get(&self) -> impl Iterator<Item = ($key, Option<&str>)> {
                [$(($variant, self.$field.as_deref()),)*].into_iter()
            }

            fn $get_mut(&mut self) -> impl Iterator<Item = ($key, &mut Option<String>)> {
                [$(($variant, &mut self.$field),)*].into_iter()
            }
        }
    };
}

accessors!(names, names_mut, Name {
    Name::Partition => partition,
    Name::Qos => qos,
    Name::Account => account,
    Name::Licenses => licenses,
    Name::Reservation => reservation,
    Name::Nodelist => req_nodes,
    Name::Exclude => exc_nodes,
    Name::JobName => name,
    Name::Comment => comment,
    Name::Wckey => wckey,
    Name::Chdir => work_dir,
    Name::Output => std_out,
    Name::Error => std_err,
    Name::AdminComment => admin_comment,
});

accessors!(tres, tres_mut, Per {
    Per::Job => tres_per_job,
    Per::Node => tres_per_node,
    Per::Socket => tres_per_socket,
    Per::Task => tres_per_task,
});
