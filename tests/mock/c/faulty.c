/* A plugin with the memory fault that the job's name asks for. The mock has to catch each. */
#include <slurm/slurm.h>
#include <string.h>

extern void *slurm_xcalloc(size_t, size_t, bool, bool, const char *, int, const char *);
extern void slurm_xfree(void **);

int init(void)
{
	return SLURM_SUCCESS;
}

void fini(void)
{
}

int job_submit(job_desc_msg_t *job)
{
	static char foreign[] = "not from Slurm's allocator";
	void *block = slurm_xcalloc(1, 16, true, false, __FILE__, __LINE__, __func__);
	void *alias = block;

	if (strcmp(job->name, "leak"))
		slurm_xfree(&block);
	if (!strcmp(job->name, "double-free"))
		slurm_xfree(&alias);
	if (!strcmp(job->name, "wrong-allocator"))
		job->comment = foreign;
	return SLURM_SUCCESS;
}

int job_modify(void)
{
	return SLURM_SUCCESS;
}
