/*
 * Where the fields of job_desc_msg_t lie, according to the C compiler. The recorder and the mock
 * share this table, and the plugin does not.
 */
#include <slurm/slurm.h>
#include <stddef.h>

enum kind { NUMBER, TEXT, LIST };

struct field {
	const char *name;
	enum kind kind;
	size_t offset;
	size_t size;
	size_t count_offset; /* of a list's uint32_t length */
};

#define FIELD(kind, name, count_offset) \
	{ #name, kind, offsetof(job_desc_msg_t, name), sizeof(((job_desc_msg_t *)0)->name), count_offset }
#define N(name) FIELD(NUMBER, name, 0)
#define T(name) FIELD(TEXT, name, 0)
#define L(name, count) FIELD(LIST, name, offsetof(job_desc_msg_t, count))

static const struct field fields[] = {
	T(account), T(admin_comment), T(array_inx), T(comment), T(cpus_per_tres), T(dependency),
	T(exc_nodes), T(features), T(job_id_str), T(licenses), T(mem_per_tres), T(name),
	T(partition), T(prefer), T(qos), T(req_nodes), T(reservation), T(script), T(std_err),
	T(std_out), T(tres_bind), T(tres_per_job), T(tres_per_node), T(tres_per_socket),
	T(tres_per_task), T(wckey), T(work_dir),
#if SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(23, 2, 0)
	T(job_size_str),
#endif
	N(bitflags), N(cores_per_socket), N(cpus_per_task), N(group_id), N(het_job_offset),
	N(max_cpus), N(max_nodes), N(min_cpus), N(min_nodes), N(nice), N(ntasks_per_core),
	N(ntasks_per_node), N(ntasks_per_socket), N(ntasks_per_tres), N(num_tasks), N(overcommit),
	N(pn_min_cpus), N(pn_min_memory), N(priority), N(requeue), N(shared), N(sockets_per_node),
	N(threads_per_core), N(time_limit), N(time_min), N(user_id),
	N(fed_siblings_viable),
	L(environment, env_size), L(spank_job_env, spank_job_env_size),
	{ NULL, NUMBER, 0, 0, 0 },
};
