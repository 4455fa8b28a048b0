#include "shim.h"

/* libslurm exports these for plugins, but no public header declares them. */
extern void *slurm_xcalloc(size_t count, size_t size, bool clear, bool may_fail,
			   const char *file, int line, const char *func);
extern void *slurm_xrecalloc(void **item, size_t count, size_t size, bool clear, bool may_fail,
			     const char *file, int line, const char *func);

void *tailor_alloc(size_t size)
{
	return slurm_xcalloc(1, size, true, false, __FILE__, __LINE__, __func__);
}

void tailor_resize(void **item, size_t count, size_t size)
{
	slurm_xrecalloc(item, count, size, true, false, __FILE__, __LINE__, __func__);
}

void tailor_log(enum tailor_log_level level, const char *line)
{
	switch (level) {
	case TAILOR_LOG_ERROR:
		slurm_error("%s", line);
		break;
	case TAILOR_LOG_INFO:
		slurm_info("%s", line);
		break;
	case TAILOR_LOG_DEBUG:
		slurm_debug("%s", line);
		break;
	case TAILOR_LOG_USER:
		slurm_spank_log("%s", line);
		break;
	}
}

char **tailor_job_size_str(job_desc_msg_t *job)
{
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0)
	return &job->job_size_str;
#else
	(void)job;
	return NULL;
#endif
}
