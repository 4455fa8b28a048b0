/* Slurm's headers, plus whatever is a macro, is variadic or differs between releases. */
#ifndef TAILOR_SHIM_H
#define TAILOR_SHIM_H

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/spank.h>

#include "node.h"

/* Macros that bindgen cannot evaluate, or would give a signed type. */
enum tailor_u64 {
	TAILOR_NO_VAL64 = NO_VAL64,
	TAILOR_MEM_PER_CPU = MEM_PER_CPU,
	TAILOR_CRON_JOB = CRON_JOB,
	TAILOR_JOB_CPUS_SET = JOB_CPUS_SET,
	TAILOR_JOB_NTASKS_SET = JOB_NTASKS_SET,
};

/* --exclusive=topo exists from 24.05; older releases never send its number. */
#ifndef JOB_SHARED_TOPO
#define JOB_SHARED_TOPO 0x0004
#endif

/* Slurm's allocator. Memory comes zeroed; running out of it ends the process, as Slurm does. */
void *tailor_alloc(size_t size);
void tailor_resize(void **item, size_t count, size_t size);

/* libslurm exports these for plugins, but no public header declares them. */
void slurm_xfree(void **item);
char *slurm_get_extra_conf_path(const char *name);

enum tailor_log_level {
	TAILOR_LOG_ERROR,
	TAILOR_LOG_INFO,
	TAILOR_LOG_DEBUG,
	TAILOR_LOG_USER, /* a plain line in the job's own output */
};

void tailor_log(enum tailor_log_level level, const char *line);

/* The address of the request's list of node counts; NULL in releases without one. */
char **tailor_job_size_str(job_desc_msg_t *job);

#endif
