/** The addresses and disks that members run on. */
@NullMarked
package dev.decree.systemtests.campaign.host;

import org.jspecify.annotations.NullMarked;
