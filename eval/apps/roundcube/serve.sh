# Serves Roundcube, with an IMAP server that keeps its mail in memory and an SMTP server that delivers nothing.
set -eu

# The two files left out are links to packages that are not needed.
mkdir site site/config site/temp site/logs
tar -chC "{{home}}/usr/share/roundcube" --exclude less.min.js --exclude config.inc.php . | tar -xC site
cp config.inc.php "{{home}}/etc/roundcube/defaults.inc.php" "{{home}}/etc/roundcube/mimetypes.php" site/config/
# Debian fixes the place of the installation in the source.
sed -i "s|/var/lib/roundcube/|$PWD/site/|" site/program/include/iniset.php

pymap --host 127.0.0.1 --port "{{port2}}" --no-tls --no-service managesieve dict --demo-user mina --demo-password "{{secret}}" &
python smtp.py &
exec php -d "include_path=.:{{home}}/usr/share/php" -S "127.0.0.1:{{port}}" -t site
