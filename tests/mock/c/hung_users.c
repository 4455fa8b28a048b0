/* Preloaded into a real slurmctld: the user database hangs for the plugin's threads while
 * /tmp/hung exists. Slurm's own lookups are spared, so that any stall is the plugin's. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pwd.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

int getpwuid_r(uid_t uid, struct passwd *entry, char *buffer, size_t size, struct passwd **found)
{
	typeof(getpwuid_r) *real = dlsym(RTLD_NEXT, "getpwuid_r");
	char thread[16] = "";

	prctl(PR_GET_NAME, thread);
	while (!strncmp(thread, "tailor-", strlen("tailor-")) && !access("/tmp/hung", F_OK))
		usleep(10000);
	return real(uid, entry, buffer, size, found);
}
