/*
 * Submits held jobs through Slurm's API, so that no time goes to starting sbatch.
 *
 *   client SCRIPT GRES_PREFIX [NAME=VALUE...]
 *
 * For each count that it reads, it submits that many and prints the microseconds that they took.
 * The jobs take turns at needing each of the three corrections.
 */
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const struct {
	char *features, *gpus;
} kinds[] = { { NULL, "3g.20gb:1" }, { "mps", "v100:4" }, { "a100", "a100:1" } };

static double microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void submit(job_desc_msg_t *job, const char *gres_prefix)
{
	static unsigned turn;
	static char gres[64];
	unsigned kind = turn++ % (sizeof(kinds) / sizeof(*kinds));
	submit_response_msg_t *response;

	snprintf(gres, sizeof(gres), "%sgpu:%s", gres_prefix, kinds[kind].gpus);
	job->tres_per_node = gres;
	job->features = kinds[kind].features;
	if (slurm_submit_batch_job(job, &response) != SLURM_SUCCESS) {
		slurm_perror("slurm_submit_batch_job");
		exit(EXIT_FAILURE);
	}
	slurm_free_submit_response_response_msg(response);
}

int main(int argc, char **argv)
{
	job_desc_msg_t job;
	int count;

	if (argc < 3)
		return EXIT_FAILURE;
	slurm_init(NULL);
	slurm_init_job_desc_msg(&job);
	job.name = "train";
	job.work_dir = "/tmp";
	job.user_id = getuid();
	job.group_id = getgid();
	job.priority = 0;
	job.min_cpus = 1;
	job.script = argv[1];
	job.environment = argv + 3;
	job.env_size = argc - 3;

	while (scanf("%d", &count) == 1) {
		double start = microseconds();

		while (count--)
			submit(&job, argv[2]);
		printf("%f\n", microseconds() - start);
		fflush(stdout);
	}
	return EXIT_SUCCESS;
}
