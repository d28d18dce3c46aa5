//! Asks the system how much memory processes hold.

/// The resident memory of one process, in MiB. `None` if it has ended, or the system does not tell.
pub fn resident_mib(id: u32) -> Option<u64> {
    system::resident_bytes(id).map(|bytes| bytes >> 20)
}

/// The same of all the processes in a group.
pub(crate) fn group_mib(leader: u32) -> u64 {
    // Until it starts a program, a child shows its parent's memory as its own. A JVM has such a child many times a second.
    // The count errs low for a child whose parent has grown since, which is better than to blame an engine falsely.
    let own_mib = |id: u32| {
        let inherited = system::forked_from(id).and_then(resident_mib).unwrap_or(0);
        Some(resident_mib(id)?.saturating_sub(inherited))
    };
    system::members_of_group(leader).into_iter().filter_map(own_mib).sum()
}

#[cfg(not(target_os = "macos"))]
mod system {
    use std::fs;

    /// The kernel's `PF_FORKNOEXEC`.
    const HAS_ONLY_FORKED: u32 = 0x40;

    /// Its parent, if it has started no program of its own.
    pub fn forked_from(id: u32) -> Option<u32> {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let after_its_name: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let (parent, flags) = (after_its_name.get(1)?.parse().ok()?, after_its_name.get(6)?.parse::<u32>().ok()?);
        (flags & HAS_ONLY_FORKED != 0).then_some(parent)
    }

    pub fn members_of_group(leader: u32) -> Vec<u32> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
        // SAFETY: it takes a plain number.
        ids.filter(|id| unsafe { libc::getpgid(id.cast_signed()) } == leader.cast_signed()).collect()
    }

    pub fn resident_bytes(id: u32) -> Option<u64> {
        let pages: u64 = fs::read_to_string(format!("/proc/{id}/statm")).ok()?.split(' ').nth(1)?.parse().ok()?;
        // SAFETY: it takes a plain number.
        Some(pages * u64::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).ok()?)
    }
}

#[cfg(target_os = "macos")]
mod system {
    use std::mem::MaybeUninit;

    /// Such a child is not told apart here, so all that the system reports for it counts.
    pub fn forked_from(_: u32) -> Option<u32> {
        None
    }

    pub fn members_of_group(leader: u32) -> Vec<u32> {
        let mut ids = [0u32; 1024];
        let size = size_of_val(&ids) as libc::c_int;
        // SAFETY: it writes at most `size` bytes.
        unsafe { libc::proc_listpgrppids(leader.cast_signed(), ids.as_mut_ptr().cast(), size) };
        ids.into_iter().filter(|id| *id != 0).collect()
    }

    pub fn resident_bytes(id: u32) -> Option<u64> {
        let mut info = MaybeUninit::<libc::proc_taskinfo>::uninit();
        let size = size_of_val(&info) as libc::c_int;
        // SAFETY: it writes at most `size` bytes, and the value is read only if it wrote them all.
        unsafe {
            let written =
                libc::proc_pidinfo(id.cast_signed(), libc::PROC_PIDTASKINFO, 0, info.as_mut_ptr().cast(), size);
            (written == size).then(|| info.assume_init().pti_resident_size)
        }
    }
}
