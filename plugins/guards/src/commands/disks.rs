//! Writes to whole disks and their partition tables.

use tenter_sdk::shell::{SimpleCommand, Word};
use tenter_sdk::{Decision, paths};

use super::rules;
use crate::grammars::SHRED;
use crate::options::Grammar;
use crate::words::{listed, tail};

/// How the names under `/dev` start that are not storage.
const NOT_STORAGE: &str = "null zero full random urandom std fd/ tty pts/ ptmx shm/ tcp/ udp/ console kmsg log \
    cu. serial mqueue/ video snd/ input/ clipboard";
const FORMATTERS: &str = "mke2fs mkswap mkdosfs mkntfs mkexfatfs blkdiscard pvcreate pvremove";

pub fn judge(command: &SimpleCommand) -> Option<Decision> {
    let redirected = command.redirects.iter().filter(|redirect| redirect.mode != "read");
    let mut written: Vec<Word> = redirected.map(|redirect| redirect.target.clone()).collect();
    let program = command.program.as_str();
    let options = if program == "shred" { SHRED } else { Grammar::FLAGS_ONLY }.parse(command.arguments());
    let mut disk_tool = false;
    if !options.has(&["--help", "--version"]) {
        let operands = options.operands.iter().map(|&word| word.clone());
        match program {
            "dd" | "gdd" | "dcfldd" | "dc3dd" => {
                written
                    .extend(operands.filter(|word| word.text.starts_with("of=")).map(|word| tail(&word, 3)));
            }
            "tee" | "shred" | "wipe" | "scrub" => written.extend(operands),
            "cp" => written.extend(options.operands.last().copied().cloned()),
            "ddrescue" => written.extend(operands.skip(1).take(1)),
            _ if destroys_volume(command) => return Some(rules::DISK_WIPE.decision()),
            _ if rewrites_disk(command) => {
                disk_tool = true;
                written.extend(operands);
            }
            _ => {}
        }
    }
    if let Some(disk) = written.iter().find(|word| is_disk(word, command)) {
        return Some(rules::DISK_WIPE.about(&disk.text));
    }
    let may_be_disk = |word: &&Word| {
        let name = word.text.to_lowercase();
        let name = name.trim_end_matches('}');
        let named_so = ["dev", "device", "disk", "drive"].iter().any(|ending| name.ends_with(ending));
        !word.known && word.prefix.is_empty() && (named_so || (disk_tool && !name.ends_with(".img")))
    };
    written.iter().find(may_be_disk).map(|word| rules::UNKNOWN_TARGET.about(&word.text))
}

fn is_disk(word: &Word, command: &SimpleCommand) -> bool {
    let is_storage = |path: &str| {
        path.strip_prefix("/dev/")
            .is_some_and(|name| !NOT_STORAGE.split(' ').any(|start| name.starts_with(start)))
    };
    if !word.known
        || command.remote.is_some()
        || (word.text.starts_with("/dev/") && !word.text.contains(".."))
    {
        return is_storage(&word.text);
    }
    is_storage(&paths::resolve(&word.text, command.folder.as_deref()).real)
}

/// Whether the program would overwrite a disk among its operands. Image files are harmless.
fn rewrites_disk(command: &SimpleCommand) -> bool {
    let parse =
        |with_values: &'static [&'static str]| Grammar::with_values(with_values).parse(command.arguments());
    let names = |actions: &str| command.arguments().iter().any(|word| listed(actions, &word.text));
    match command.program.as_str() {
        "mke2fs" | "mkfs.ext2" | "mkfs.ext3" | "mkfs.ext4" => {
            !parse(&["-b", "-E", "-i", "-I", "-L", "-m", "-N", "-O", "-t", "-T", "-U"]).has(&["-n"])
        }
        "mkfs.xfs" => !parse(&["-b", "-d", "-i", "-l", "-L", "-m", "-n", "-r", "-s"]).has(&["-N"]),
        "wipefs" => {
            let options = parse(&["-o", "-t", "-O"]);
            options.has(&["-a", "--all", "-o", "--offset"]) && !options.has(&["-n", "--no-act"])
        }
        "sgdisk" => {
            let options = parse(&["-b", "-i", "-c", "-n", "-t", "-d", "-l", "-R", "-u"]);
            let writes = &[
                "-Z",
                "--zap-all",
                "-z",
                "--zap",
                "-o",
                "--clear",
                "-d",
                "--delete",
                "-n",
                "--new",
                "-N",
                "--largest-new",
                "-g",
                "--mbrtogpt",
                "-l",
                "--load-backup",
                "-R",
                "--replicate",
                "-t",
                "--typecode",
            ];
            options.has(writes) && !options.has(&["-P", "--pretend"])
        }
        "fdisk" | "gdisk" | "cfdisk" | "cgdisk" => {
            !parse(&["-b", "-o", "-t"]).has(&["-l", "--list", "-x", "--list-details", "-s", "--getsz"])
        }
        "sfdisk" => !parse(&["-N", "-o", "-X"]).has(&[
            "-l",
            "--list",
            "-d",
            "--dump",
            "-J",
            "--json",
            "-F",
            "--list-free",
            "-s",
            "--show-size",
            "-g",
            "--show-geometry",
            "-V",
            "--verify",
            "-n",
            "--no-act",
        ]),
        "parted" => names("mklabel mktable mkpart rm resizepart"),
        "cryptsetup" => names("luksFormat luksErase erase"),
        "nvme" => names("format sanitize delete-ns write-zeroes"),
        "hdparm" => names("--security-erase --security-erase-enhanced --trim-sector-ranges --write-sector"),
        "mdadm" => names("--zero-superblock --create -C"),
        "badblocks" => parse(&["-b", "-c", "-e", "-i", "-o", "-p", "-t"]).has(&["-w"]),
        program => program.starts_with("mkfs") || program.starts_with("newfs") || listed(FORMATTERS, program),
    }
}

/// Tools whose targets are names of volumes, not paths.
fn destroys_volume(command: &SimpleCommand) -> bool {
    let parse = || Grammar::FLAGS_ONLY.parse(command.arguments());
    match command.program.as_str() {
        "diskutil" => command.arguments().iter().take(2).any(|word| {
            let verbs = "erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat \
                deletecontainer deletevolume";
            listed(verbs, &word.text.to_lowercase())
        }),
        "zpool" | "zfs" => parse().operand(0) == "destroy" && !parse().has(&["-n"]),
        "lvremove" | "vgremove" => !parse().has(&["-t", "--test", "-h"]),
        _ => false,
    }
}
