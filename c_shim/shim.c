#include "shim.h"

#include <slurm/slurmdb.h>
#include <stdio.h>
#include <string.h>

/* Internal to Slurm, hence weak: a release without it still loads the library. */
extern bool gres_use_local_device_index(void) __attribute__((weak));

extern int assoc_mgr_fill_in_assoc(void *db_conn, slurmdb_assoc_rec_t *assoc, int enforce,
				   slurmdb_assoc_rec_t **found, bool locked) __attribute__((weak));

uint32_t tailor_association(uint32_t uid, const char *account, const char *partition)
{
	slurmdb_assoc_rec_t assoc = { .uid = uid, .acct = (char *)account, .partition = (char *)partition };

	/* It answers from memory. Only the number is safe: its strings are borrowed without a lock. */
	if (!assoc_mgr_fill_in_assoc || assoc_mgr_fill_in_assoc(NULL, &assoc, 0, NULL, false))
		return 0;
	return assoc.id;
}

static void copy_text(char *to, size_t size, const char *from)
{
	snprintf(to, size, "%s", from ? from : "");
}

static const char *gres_on_node(const slurm_job_info_t *info, const char *node)
{
	/* hostlist_t is a pointer in some releases and the struct in others. */
	void *nodes = slurm_hostlist_create(info->nodes);
	if (!nodes)
		return NULL;
	int index = slurm_hostlist_find(nodes, node);
	slurm_hostlist_destroy(nodes);
	if (index < 0 || (uint32_t)index >= info->gres_detail_cnt)
		return NULL;
	return info->gres_detail_str[index];
}

static uint32_t id_of(const slurm_job_info_t *info)
{
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(25, 11, 0)
	return info->step_id.job_id;
#else
	return info->job_id;
#endif
}

static int load_job(job_info_msg_t **answer, uint32_t job_id)
{
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(26, 5, 0)
	slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;
	id.job_id = job_id;
#else
	uint32_t id = job_id;
#endif
	return slurm_load_job(answer, id, SHOW_ALL | SHOW_DETAIL | SHOW_LOCAL);
}

bool tailor_load_job(uint32_t job_id, const char *node, const char *word,
		     struct tailor_running_job *job)
{
	job_info_msg_t *answer = NULL;
	bool found = false;

	if (load_job(&answer, job_id) || !answer)
		return false;
	/* The first job of an array or of a heterogeneous job comes with all the others. */
	for (uint32_t i = 0; i < answer->record_count && !found; i++) {
		const slurm_job_info_t *info = &answer->job_array[i];
		if (id_of(info) != job_id)
			continue;
		job->bitflags = info->bitflags;
		job->pn_min_memory = info->pn_min_memory;
		job->num_tasks = info->num_tasks;
		job->cpus_per_task = info->cpus_per_task;
		job->shared = info->shared;
		job->states_memory = info->bitflags & JOB_MEM_SET;
		job->states_cpus_per_task = (info->bitflags & JOB_CPUS_SET) && !info->cpus_per_tres;
		job->was_suspended = info->pre_sus_time != 0;
		job->has_word = info->admin_comment && strstr(info->admin_comment, word);
		copy_text(job->mem_per_tres, sizeof(job->mem_per_tres), info->mem_per_tres);
		copy_text(job->node_gres, sizeof(job->node_gres), gres_on_node(info, node));
		found = true;
	}
	slurm_free_job_info_msg(answer);
	return found;
}

uint64_t tailor_node_memory(const char *node)
{
	node_info_msg_t *answer = NULL;
	uint64_t memory = 0;

	if (slurm_load_node_single(&answer, (char *)node, SHOW_ALL) || !answer)
		return 0;
	if (answer->record_count && answer->node_array->real_memory > answer->node_array->mem_spec_limit)
		memory = answer->node_array->real_memory - answer->node_array->mem_spec_limit;
	slurm_free_node_info_msg(answer);
	return memory;
}

bool tailor_devices_are_confined(void)
{
	return gres_use_local_device_index && gres_use_local_device_index();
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

uint16_t tailor_segment_size(const job_desc_msg_t *job)
{
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(24, 5, 0)
	return job->segment_size == NO_VAL16 ? 0 : job->segment_size;
#else
	(void)job;
	return 0;
#endif
}
