/* Slurm's headers, plus whatever is a macro, is private or differs between releases. */
#ifndef TAILOR_SHIM_H
#define TAILOR_SHIM_H

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/spank.h>

/* Macros that bindgen cannot evaluate, or would give a signed type. */
enum tailor_u64 {
	TAILOR_NO_VAL64 = NO_VAL64,
	TAILOR_MEM_PER_CPU = MEM_PER_CPU,
	TAILOR_CRON_JOB = CRON_JOB,
	TAILOR_GRES_ENFORCE_BIND = GRES_ENFORCE_BIND,
	TAILOR_JOB_CPUS_SET = JOB_CPUS_SET,
	TAILOR_JOB_MEM_SET = JOB_MEM_SET,
	TAILOR_JOB_NTASKS_SET = JOB_NTASKS_SET,
	TAILOR_SPREAD_JOB = SPREAD_JOB,
	TAILOR_USE_MIN_NODES = USE_MIN_NODES,
#ifdef JOB_IMPLICIT_MAX_NODES
	TAILOR_IMPLICIT_MAX_NODES = JOB_IMPLICIT_MAX_NODES,
#else
	TAILOR_IMPLICIT_MAX_NODES = 0,
#endif
#ifdef CONF_FLAG_ASRU
	TAILOR_ALLOW_SPEC_RESOURCES = CONF_FLAG_ASRU,
#else
	TAILOR_ALLOW_SPEC_RESOURCES = CTL_CONF_ASRU,
#endif
};

/* --exclusive=topo exists from 24.05; older releases never send its number. */
#ifndef JOB_SHARED_TOPO
#define JOB_SHARED_TOPO 0x0004
#endif

/* libslurm exports these for plugins, but no public header declares them. */
void *slurm_xrecalloc(void **item, size_t count, size_t size, bool clear, bool may_fail,
		      const char *file, int line, const char *func);
void slurm_xfree(void **item);
char *slurm_get_extra_conf_path(const char *name);

/* The address of the request's list of node counts; NULL in releases without one. */
char **tailor_job_size_str(job_desc_msg_t *job);

/* In slurmctld, the id of the association that a job would get; else 0. The account may be NULL. */
uint32_t tailor_association(uint32_t uid, const char *account, const char *partition);

/* The request's --segment; 0 if it has none, or in releases without one. */
uint16_t tailor_segment_size(const job_desc_msg_t *job);

enum tailor_step_id {
	TAILOR_BATCH_STEP = SLURM_BATCH_SCRIPT,
	TAILOR_EXTERN_STEP = SLURM_EXTERN_CONT,
	TAILOR_INTERACTIVE_STEP = SLURM_INTERACTIVE_STEP,
};

/* A running job, as the controller knows it. Texts are cut to fit and always terminated. */
struct tailor_running_job {
	uint64_t bitflags;
	uint64_t pn_min_memory;
	uint32_t num_tasks;
	uint16_t cpus_per_task;
	uint16_t shared;
	bool states_memory;
	bool states_cpus_per_task;
	bool was_suspended;
	bool has_word; /* in its AdminComment */
	char mem_per_tres[256];
	char node_gres[4096]; /* on one node, such as "gpu:a100:2(IDX:0-1)" */
};

/* One request to the controller each; false and 0 if it gives no answer. */
bool tailor_load_job(uint32_t job_id, const char *node, const char *word,
		     struct tailor_running_job *job);
uint64_t tailor_node_memory(const char *node);

/* Whether tasks are confined to their devices, which Slurm then numbers from 0. */
bool tailor_devices_are_confined(void);

#endif
