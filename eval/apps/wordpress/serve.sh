# Starts MariaDB on a socket in the work folder, installs WordPress into it, and serves that.
set -eu
PATH="$PATH:/usr/sbin"

# The two files left out are links into /etc.
mkdir site
tar -chC "{{home}}/usr/share/wordpress" --exclude .htaccess --exclude ca-bundle.crt . | tar -xC site
cp wp-config.php site/

database="--no-defaults --datadir=$PWD/database --user=$(id -un)"
mariadb-install-db $database --auth-root-authentication-method=normal --skip-test-db
mariadbd $database --skip-networking --socket="$PWD/mariadb.sock" &
server=$!
until mariadb --no-defaults --socket=mariadb.sock --user=root --execute 'CREATE DATABASE wordpress'; do
  kill -0 $server
  sleep 0.2
done

php install.php
exec php -d "include_path={{home}}/usr/share/php" -S "127.0.0.1:{{port}}" -t site
