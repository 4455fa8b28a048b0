/* A job_submit plugin that writes down what a real slurmctld hands to it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fields.h"

const char plugin_name[] = "recorder";
const char plugin_type[] = "job_submit/recorder";
const uint32_t plugin_version = SLURM_VERSION_NUMBER;

#define RECORDING "/var/log/slurm/recording"

static uint64_t number(const job_desc_msg_t *job, const struct field *field)
{
	const void *at = (const char *)job + field->offset;

	switch (field->size) {
	case 1: return *(const uint8_t *)at;
	case 2: return *(const uint16_t *)at;
	case 4: return *(const uint32_t *)at;
	default: return *(const uint64_t *)at;
	}
}

static void write_text(FILE *out, const char *name, const char *text)
{
	fprintf(out, "%s \"", name);
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		fprintf(out, *c < ' ' || *c > '~' || *c == '\\' ? "\\x%02x" : "%c", *c);
	fputs("\"\n", out);
}

/* Writes the fields in which job differs from base. */
static void record(const char *call, const job_desc_msg_t *job, const job_desc_msg_t *base)
{
	FILE *out = fopen(RECORDING, "a");

	if (!out)
		abort();
	fprintf(out, "> %s\n", call);
	for (const struct field *field = fields; field->name; field++) {
		const void *at = (const char *)job + field->offset;

		if (field->kind == NUMBER && number(job, field) != number(base, field))
			fprintf(out, "%s %" PRIu64 "\n", field->name, number(job, field));
		if (field->kind == TEXT && *(char *const *)at)
			write_text(out, field->name, *(char *const *)at);
		if (field->kind == LIST) {
			uint32_t count = *(const uint32_t *)((const char *)job + field->count_offset);

			for (uint32_t i = 0; i < count; i++)
				write_text(out, field->name, (*(char **const *)at)[i]);
		}
	}
	fclose(out);
}

static job_desc_msg_t blank;

int init(void)
{
	static const job_desc_msg_t zeroes;

	slurm_init_job_desc_msg(&blank);
	record("blank", &blank, &zeroes);
	return SLURM_SUCCESS;
}

/* Rejects, so that srun and salloc end at once; but not before a hetjob's second component. */
int job_submit(job_desc_msg_t *job)
{
	bool is_update_target = job->name && !strcmp(job->name, "target");

	record("job_submit", job, &blank);
	return is_update_target || job->het_job_offset == 0 ? SLURM_SUCCESS : EINVAL;
}

int job_modify(job_desc_msg_t *update)
{
	record("job_modify", update, &blank);
	return EINVAL;
}
