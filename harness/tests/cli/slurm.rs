//! `run --slurm`, against a real cluster of one node on loopback.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::evaluating::{doubling, doubling_after};
use crate::interruption::wait_until;
use crate::lab::{Exit, Lab, REPLIES, RIGHT, on_three};
use crate::sharding::assert_same_files;

/// Its daemons end with it.
struct Cluster<'a> {
    lab: &'a Lab,
    daemons: Vec<Child>,
}

impl<'a> Cluster<'a> {
    fn start(lab: &'a Lab) -> Self {
        let (folder, user) = (lab.path("cluster").display().to_string(), Exit::of(&mut Command::new("whoami")).stdout);
        let ports =
            [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|it| it.local_addr().unwrap().port());
        let settings = format!(
            "ClusterName=lab\nSlurmctldHost=localhost\nSlurmctldPort={}\nSlurmdPort={}\nSlurmUser={user}SlurmdUser={user}\
             CommunicationParameters=NoInAddrAny,NoCtldInAddrAny\nAuthInfo=socket={folder}/socket\n\
             StateSaveLocation={folder}/state\nSlurmdSpoolDir={folder}/spool\n\
             SlurmctldPidFile={folder}/slurmctld.pid\nSlurmdPidFile={folder}/slurmd.pid\n\
             ProctrackType=proctrack/linuxproc\nSelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\n\
             SchedulerParameters=batch_sched_delay=0,sched_min_interval=0\nSlurmdParameters=config_overrides\n\
             NodeName=localhost CPUs=2\nPartitionName=short Nodes=localhost\n",
            ports[0], ports[1]
        );
        lab.write("cluster/slurm.conf", settings).write("cluster/key", [7; 64]);
        fs::set_permissions(lab.path("cluster/key"), fs::Permissions::from_mode(0o600)).unwrap();
        let mut cluster = Self { lab, daemons: Vec::new() };
        let files = ["socket", "key-file", "pid-file", "seed-file"].into_iter().zip(["socket", "key", "pid", "seed"]);
        let files: Vec<String> = files.map(|(option, file)| format!("--{option}={folder}/{file}")).collect();
        cluster.start_daemon(&format!("munged --foreground --force {}", files.join(" ")));
        wait_until("munged listens", || lab.path("cluster/socket").exists());
        cluster.start_daemon("slurmctld -D");
        cluster.start_daemon("slurmd -D -N localhost");
        wait_until("the node is idle", || {
            assert!(cluster.daemons.iter_mut().all(|daemon| daemon.try_wait().unwrap().is_none()), "a daemon ended");
            cluster.ask("sinfo --noheader --format=%t") == "idle\n"
        });
        cluster
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        let path = format!("{}:/usr/sbin", std::env::var("PATH").unwrap());
        command.args(words).env("SLURM_CONF", self.lab.path("cluster/slurm.conf")).env("PATH", path);
        command
    }

    fn start_daemon(&mut self, line: &str) {
        let log = fs::File::options().create(true).append(true).open(self.lab.path("cluster/log")).unwrap();
        self.daemons.push(self.command(line).stdout(Stdio::null()).stderr(log).spawn().expect(line));
    }

    fn ask(&self, line: &str) -> String {
        Exit::of(&mut self.command(line)).stdout
    }

    /// Ends nxlab once it has submitted a job that is held. Returns the job's id.
    fn submit_and_leave(&self) -> String {
        let mut run = self.nxlab("--partition=short --hold --quiet").spawn().unwrap();
        wait_until("the job is recorded", || self.lab.path(&format!("{OUT}/slurm/jobs.json")).exists());
        run.kill().and_then(|()| run.wait()).unwrap();
        self.ask("squeue --noheader --format=%F").trim().to_owned()
    }

    /// Into a folder whose name means something to a shell.
    fn nxlab(&self, sbatch_options: &str) -> Command {
        let mut command =
            self.lab.command("run experiments/e --substrates native --slurm --shards 3 --throttle 2 --out");
        command.args([OUT, "--"]).args(sbatch_options.split(' '));
        command.env("SLURM_CONF", self.lab.path("cluster/slurm.conf")).stderr(Stdio::piped()).stdout(Stdio::piped());
        command
    }
}

impl Drop for Cluster<'_> {
    fn drop(&mut self) {
        self.ask("scancel --full --partition=short");
        for mut daemon in self.daemons.drain(..).rev() {
            let _ = kill_process(Pid::from_child(&daemon), Signal::TERM);
            let _ = daemon.wait();
        }
        if std::thread::panicking() {
            eprintln!("{}", self.lab.read("cluster/log"));
        }
    }
}

const OUT: &str = "it's $HOME";

#[test]
#[ignore = "needs Slurm and munge; .ci/run installs them and runs it"]
fn a_task_that_is_killed_midway_is_submitted_again_and_the_run_is_the_same() {
    let faults = ["return 7;", "panic!();", "return 8;", "loop {}", "return 3 + 4;"].map(on_three);
    let lab = Lab::with(&[&faults[..], &[RIGHT.to_owned()]].concat());
    // The second shard's second version hangs for five seconds.
    lab.set("fuel", 250_000_000);
    let cluster = Cluster::start(&lab);
    Exit::of(&mut cluster.nxlab("--partition=long")).expect(3, &["sbatch submitted no job", "invalid partition"]);

    // A run that is ended leaves its job, and the next waits for that.
    let job = cluster.submit_and_leave();
    let second = std::thread::scope(|scope| {
        let second = scope.spawn(|| Exit::of(&mut cluster.nxlab("--partition=short")));
        cluster.ask(&format!("scontrol release {job}"));
        let journal = lab.path(&format!("{OUT}/slurm/2/journal.jsonl"));
        wait_until("shard 2 is midway", || fs::read_to_string(&journal).is_ok_and(|text| text.contains("rust/2")));
        cluster.ask(&format!("scancel --signal=KILL --full {job}_2"));
        second.join().unwrap()
    });
    let said = second.expect(3, &["shards 2 of 3 are missing", "2/3 has not finished", "3 ended, 0 running"]).stderr;
    assert!(!said.contains("submitted job"), "{said}");

    Exit::of(&mut cluster.nxlab("--partition=short")).expect(0, &["4 of 6 versions are done", "for shards 2 of 3"]);
    assert!(lab.read(&format!("{OUT}/slurm/2.log")).contains("1 of 2 versions are done"));
    assert_eq!(lab.read(&format!("{OUT}/slurm/1.log")).matches("Shard 1/3 is in").count(), 1);
    assert_same_files(&lab.path(OUT), &lab.run_with("--substrates native --out whole").folder);
}

#[test]
#[ignore = "needs Slurm and munge; .ci/run installs them and runs it"]
fn shards_that_are_damaged_or_saw_other_files_are_dropped_and_submitted_again() {
    let lab = Lab::with(&[on_three("return 7;"), RIGHT.to_owned(), "No.".to_owned()]);
    let cluster = Cluster::start(&lab);
    let job = cluster.submit_and_leave();
    assert!(cluster.ask(&format!("scontrol show job {job}")).contains("ArrayTaskThrottle=2"));
    lab.edit(REPLIES, "return 7", "return 8");
    cluster.ask(&format!("scontrol release {job}"));
    wait_until("the job ends", || cluster.ask("squeue --noheader").is_empty());
    lab.edit(REPLIES, "return 8", "return 7").write(&format!("{OUT}/slurm/3/manifest.json"), "");
    Exit::of(&mut cluster.nxlab("--partition=short")).expect(0, &["for shards 1-3 of 3"]);
    assert_same_files(&lab.path(OUT), &lab.run_with("--substrates native --out whole").folder);
}

#[test]
#[ignore = "needs Slurm and munge; .ci/run installs them and runs it"]
fn an_evaluation_on_the_cluster_gives_the_tables_of_one_run() {
    let solutions = [doubling_after("if x == 3: return 7"), format!("```\n{}```", doubling_after("pass"))];
    let lab = Lab::of_benchmark(&doubling("T/0"), &solutions);
    let _cluster = Cluster::start(&lab);
    let mut command = lab.command("evaluate bench.jsonl model.jsonl --extract --n 2 --slurm -- --partition=short");
    let run = lab.finish(command.env("SLURM_CONF", lab.path("cluster/slurm.conf")));
    assert_eq!(run.verdicts(), ["3 wrong 7", "right"]);
    assert_eq!(run.contents(), lab.evaluate("--extract --n 2").contents());
}

#[test]
fn slurm_is_refused_before_any_work_without_sbatch_or_with_options_that_nxlab_decides() {
    let lab = Lab::with(&[RIGHT]);
    Exit::of(lab.command("run experiments/e --slurm").env("PATH", "")).expect(3, &["needs `sbatch`", "--shard"]);
    lab.nxlab("run experiments/e --slurm -- --time=5 --array=1-3").expect(2, &["--array", "--shards"]);
    lab.nxlab("run experiments/e --slurm -- -a1").expect(2, &["-a: "]);
    lab.nxlab("run experiments/e -- --time=5").expect(2, &["--slurm"]);
    assert!(!lab.path("results").exists());
}
