/* What the SPANK half asks of Slurm. The structs behind it change with every release. */
#ifndef TAILOR_NODE_H
#define TAILOR_NODE_H

#include <slurm/slurm.h>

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
	char mem_per_tres[256];
	char node_gres[4096]; /* on one node, such as "gpu:a100:2(IDX:0-1)" */
};

/* One request to the controller each; false and 0 if it gives no answer. */
bool tailor_load_job(uint32_t job_id, const char *node, struct tailor_running_job *job);
uint64_t tailor_node_memory(const char *node);

/* Whether tasks are confined to their devices, which Slurm then numbers from 0. */
bool tailor_devices_are_confined(void);

#endif
