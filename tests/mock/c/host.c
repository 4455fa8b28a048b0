/* The symbols that slurmctld offers a plugin. All that has any logic is passed on to Rust. */
#include <grp.h>
#include <nss.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fields.h"

struct callbacks {
	void (*resize)(void **item, size_t size);
	void (*release)(void **item);
	void (*log)(const char *level, const char *line);
	int (*find_user)(uint32_t uid);
};

static struct callbacks mock;
static char *conf_dir;

char *default_part_name;
slurm_conf_t slurm_conf;

const struct field *const mock_fields = fields;
const size_t mock_job_size = sizeof(job_desc_msg_t);
const uint32_t mock_version = SLURM_VERSION_NUMBER;

void mock_connect(const struct callbacks *callbacks)
{
	mock = *callbacks;
	/* This library's soname makes it the C library's only user database. */
	__nss_configure_lookup("passwd", "mock");
	__nss_configure_lookup("group", "mock");
	__nss_configure_lookup("initgroups", "mock");
}

static void replace(char **slot, const char *text)
{
	free(*slot);
	*slot = strdup(text);
}

void mock_configure(const char *conf, const char *state, const char *partition, uint32_t slurm_user)
{
	replace(&conf_dir, conf);
	replace(&slurm_conf.state_save_location, state);
	replace(&default_part_name, partition);
	slurm_conf.slurm_user_id = slurm_user;
}

bool validate_operator(uid_t uid)
{
	return uid == 0 || uid == slurm_conf.slurm_user_id;
}

/* The callers' further arguments only say where they are in their source. */
void *slurm_xrecalloc(void **item, size_t count, size_t size)
{
	mock.resize(item, count * size);
	return *item;
}

void *slurm_xcalloc(size_t count, size_t size)
{
	void *item = NULL;

	return slurm_xrecalloc(&item, count, size);
}

void slurm_xfree(void **item)
{
	mock.release(item);
}

char *slurm_get_extra_conf_path(const char *name)
{
	char *path = slurm_xcalloc(1, strlen(conf_dir) + strlen(name) + 2);

	sprintf(path, "%s/%s", conf_dir, name);
	return path;
}

#define LOG_FUNCTION(name, level)                            \
	void name(const char *format, ...)                   \
	{                                                    \
		char line[16384];                            \
		va_list args;                                \
		va_start(args, format);                      \
		vsnprintf(line, sizeof(line), format, args); \
		va_end(args);                                \
		mock.log(level, line);                       \
	}

LOG_FUNCTION(slurm_error, "error: ")
LOG_FUNCTION(slurm_info, "")
LOG_FUNCTION(slurm_debug, "debug: ")
LOG_FUNCTION(slurm_debug2, "debug2: ")
LOG_FUNCTION(slurm_spank_log, "spank: ")

/* The library's other half links to these. In slurmctld it must not call them. */
#define NOT_IN_SLURMCTLD(name)                  \
	void stub_##name(void) __asm__(#name); \
	void stub_##name(void)                 \
	{                                      \
		abort();                       \
	}

NOT_IN_SLURMCTLD(slurm_free_job_info_msg)
NOT_IN_SLURMCTLD(slurm_free_node_info_msg)
NOT_IN_SLURMCTLD(slurm_hostlist_create)
NOT_IN_SLURMCTLD(slurm_hostlist_destroy)
NOT_IN_SLURMCTLD(slurm_hostlist_find)
NOT_IN_SLURMCTLD(slurm_load_job)
NOT_IN_SLURMCTLD(slurm_load_node_single)
NOT_IN_SLURMCTLD(spank_context)
NOT_IN_SLURMCTLD(spank_get_item)
NOT_IN_SLURMCTLD(spank_getenv)
NOT_IN_SLURMCTLD(spank_job_control_setenv)
NOT_IN_SLURMCTLD(spank_setenv)
NOT_IN_SLURMCTLD(spank_unsetenv)

/* User N is called userN, and is in the groups groupN and group100. */
enum nss_status _nss_mock_getpwuid_r(uid_t uid, struct passwd *entry, char *buffer, size_t size,
				     int *error)
{
	if ((*error = mock.find_user(uid)))
		return *error == ENOENT ? NSS_STATUS_NOTFOUND : NSS_STATUS_TRYAGAIN;
	snprintf(buffer, size, "user%u", uid);
	*entry = (struct passwd){ .pw_name = buffer, .pw_uid = uid, .pw_gid = uid };
	return NSS_STATUS_SUCCESS;
}

enum nss_status _nss_mock_getgrgid_r(gid_t gid, struct group *entry, char *buffer, size_t size,
				     int *error)
{
	/* As large as a group with a hundred thousand members. */
	if (gid == 100 && size < 2000000) {
		*error = ERANGE;
		return NSS_STATUS_TRYAGAIN;
	}
	snprintf(buffer, size, "group%u", gid);
	/* AddressSanitizer walks this list, so it cannot be null. */
	static char *no_members[] = { NULL };
	*entry = (struct group){ .gr_name = buffer, .gr_gid = gid, .gr_mem = no_members };
	return NSS_STATUS_SUCCESS;
}

enum nss_status _nss_mock_initgroups_dyn(const char *user, gid_t primary, long *used, long *size,
					 gid_t **groups, long limit, int *error)
{
	(void)user, (void)primary, (void)limit, (void)error;
	if (*used < *size)
		(*groups)[(*used)++] = 100;
	return NSS_STATUS_SUCCESS;
}
